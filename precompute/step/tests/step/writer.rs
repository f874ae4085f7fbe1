//! Writes small STEP files.

use glam::DVec3;

/// Such as `#12`.
pub type Id = String;

#[derive(Clone, Default)]
pub struct Writer {
    entities: Vec<String>,
}

/// A product's definition and its shape's representation.
pub struct Product {
    pub definition: Id,
    pub shape: Id,
}

pub const MILLIMETRE: &str = "(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))";
pub const RADIAN: &str = "(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))";

pub fn flag(value: bool) -> &'static str {
    if value { ".T." } else { ".F." }
}

impl Writer {
    pub fn add(&mut self, entity: impl Into<String>) -> Id {
        self.entities.push(entity.into());
        format!("#{}", self.entities.len())
    }

    pub fn text(&self) -> String {
        let lines = self.entities.iter().zip(1..);
        let data: String = lines
            .map(|(entity, id)| format!("#{id}={entity};\n"))
            .collect();
        format!(
            "ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\n\
             DATA;\n{data}ENDSEC;\nEND-ISO-10303-21;\n"
        )
    }

    fn triple(&mut self, name: &str, triple: impl Into<DVec3>) -> Id {
        let DVec3 { x, y, z } = triple.into();
        self.add(format!("{name}('',({x:?},{y:?},{z:?}))"))
    }

    pub fn point(&mut self, at: impl Into<DVec3>) -> Id {
        self.triple("CARTESIAN_POINT", at)
    }

    pub fn direction(&mut self, way: impl Into<DVec3>) -> Id {
        self.triple("DIRECTION", way)
    }

    pub fn frame(&mut self, origin: impl Into<DVec3>, z: impl Into<DVec3>) -> Id {
        let (origin, z) = (self.point(origin), self.direction(z));
        self.add(format!("AXIS2_PLACEMENT_3D('',{origin},{z},$)"))
    }

    /// A curve or surface about the z axis, at a height.
    pub fn upright(&mut self, name: &str, height: f64, numbers: &[f64]) -> Id {
        let frame = self.frame([0.0, 0.0, height], DVec3::Z);
        let numbers: String = numbers
            .iter()
            .map(|number| format!(",{number:?}"))
            .collect();
        self.add(format!("{name}('',{frame}{numbers})"))
    }

    pub fn vertex(&mut self, at: impl Into<DVec3>) -> Id {
        let point = self.point(at);
        self.add(format!("VERTEX_POINT('',{point})"))
    }

    pub fn edge(&mut self, from: &Id, to: &Id, curve: &Id) -> Id {
        self.add(format!("EDGE_CURVE('',{from},{to},{curve},.T.)"))
    }

    pub fn line(&mut self, origin: impl Into<DVec3>, way: impl Into<DVec3>) -> Id {
        let (origin, way) = (self.point(origin), self.direction(way));
        let vector = self.add(format!("VECTOR('',{way},1.)"));
        self.add(format!("LINE('',{origin},{vector})"))
    }

    /// A whole circle about the z axis, whose vertex is at an angle.
    pub fn ring(&mut self, radius: f64, height: f64, angle: f64) -> Id {
        let vertex = self.vertex([radius * angle.cos(), radius * angle.sin(), height]);
        let circle = self.upright("CIRCLE", height, &[radius]);
        self.edge(&vertex, &vertex, &circle)
    }

    /// A closed edge through some points, of which the last is the first.
    pub fn polygon(&mut self, points: &[DVec3]) -> Id {
        let (vertex, curve) = (self.vertex(points[0]), self.polyline(points));
        self.edge(&vertex, &vertex, &curve)
    }

    pub fn polyline(&mut self, points: &[DVec3]) -> Id {
        let points: Vec<Id> = points.iter().map(|&point| self.point(point)).collect();
        self.add(format!("POLYLINE('',({}))", points.join(",")))
    }

    pub fn face(&mut self, surface: &Id, is_forward: bool, loops: &[&[(&Id, bool)]]) -> Id {
        let mut bounds = Vec::new();
        for edges in loops {
            let mut orient =
                |&(edge, sense)| self.add(format!("ORIENTED_EDGE('',*,*,{edge},{})", flag(sense)));
            let edges = Vec::from_iter(edges.iter().map(&mut orient)).join(",");
            let path = self.add(format!("EDGE_LOOP('',({edges}))"));
            bounds.push(self.add(format!("FACE_BOUND('',{path},.T.)")));
        }
        self.add(format!(
            "ADVANCED_FACE('',({}),{surface},{})",
            bounds.join(","),
            flag(is_forward)
        ))
    }

    /// The level face within a ring.
    pub fn disc(&mut self, ring: &Id, height: f64, faces_up: bool) -> Id {
        let plane = self.upright("PLANE", height, &[]);
        self.face(&plane, faces_up, &[&[(ring, faces_up)]])
    }

    pub fn solid(&mut self, faces: &[Id]) -> Id {
        let shell = self.add(format!("CLOSED_SHELL('',({}))", faces.join(",")));
        self.add(format!("MANIFOLD_SOLID_BREP('',{shell})"))
    }

    pub fn sheet(&mut self, faces: &[Id]) -> Id {
        let shells = faces
            .iter()
            .map(|face| self.add(format!("OPEN_SHELL('',({face}))")));
        let shells = Vec::from_iter(shells).join(",");
        self.add(format!("SHELL_BASED_SURFACE_MODEL('',({shells}))"))
    }

    /// The bottom, side and top of a cylinder with no seam.
    pub fn cylinder_faces(&mut self, radius: f64, height: f64) -> [Id; 3] {
        let (low, high) = (self.ring(radius, 0.0, 0.3), self.ring(radius, height, 2.0));
        let side = self.upright("CYLINDRICAL_SURFACE", 0.0, &[radius]);
        [
            self.disc(&low, 0.0, false),
            self.face(&side, true, &[&[(&low, true)], &[(&high, false)]]),
            self.disc(&high, height, true),
        ]
    }

    pub fn cylinder(&mut self, radius: f64, height: f64) -> Id {
        let faces = self.cylinder_faces(radius, height);
        self.solid(&faces)
    }

    pub fn product_in(&mut self, units: [&str; 2], name: &str, items: &[Id]) -> Product {
        let [length, angle] = units.map(|unit| self.add(unit));
        let context = self.add(format!(
            "(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle}))\
             REPRESENTATION_CONTEXT('',''))"
        ));
        let shape = self.add(format!(
            "SHAPE_REPRESENTATION('',({}),{context})",
            items.join(",")
        ));
        let product = self.add(format!("PRODUCT('P-1','{name}','',())"));
        let version = self.add(format!("PRODUCT_DEFINITION_FORMATION('','',{product})"));
        let definition = self.add(format!("PRODUCT_DEFINITION('design','',{version},$)"));
        let property = self.add(format!("PRODUCT_DEFINITION_SHAPE('','',{definition})"));
        self.add(format!(
            "SHAPE_DEFINITION_REPRESENTATION({property},{shape})"
        ));
        Product { definition, shape }
    }

    pub fn product(&mut self, name: &str, items: &[Id]) -> Product {
        self.product_in([MILLIMETRE, RADIAN], name, items)
    }

    /// The text of a file with one part.
    pub fn part(mut self, item: Id) -> String {
        self.product("part", &[item]);
        self.text()
    }
}
