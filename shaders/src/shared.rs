//! Defines a struct or constant once, for Rust and for GLSL.

use drypoint_cache::{HalfEdge, LineKinds, PackedNormal};
use glam::{UVec2, UVec4, Vec2, Vec3, Vec4};

/// A type that GLSL lays out as Rust does, in uniform and storage blocks alike.
pub trait Glsl {
    const NAME: &str;
    const ALIGN: usize;
}

macro_rules! glsl_types {
    ($($rust:ty = $name:literal, $align:literal;)*) => {$(
        impl Glsl for $rust {
            const NAME: &str = $name;
            const ALIGN: usize = $align;
        }
    )*};
}

glsl_types! {
    u32 = "uint", 4;
    i32 = "int", 4;
    f32 = "float", 4;
    Vec2 = "vec2", 8;
    UVec2 = "uvec2", 8;
    Vec3 = "vec3", 16;
    Vec4 = "vec4", 16;
    UVec4 = "uvec4", 16;
    [Vec4; 4] = "mat4", 16;
    [Vec4; 8] = "vec4[8]", 16;
    HalfEdge = "uint", 4;
    LineKinds = "uint", 4;
    [PackedNormal; 2] = "uvec2", 8;
}

/// A field of a struct as GLSL declares it.
pub struct Field {
    name: &'static str,
    glsl_type: &'static str,
    offset: usize,
    size: usize,
}

impl Field {
    /// `_of` only tells the field's type.
    pub fn new<S, T: Glsl>(name: &'static str, offset: usize, _of: fn(&S) -> &T) -> Self {
        Self {
            name,
            glsl_type: T::NAME,
            offset,
            size: size_of::<T>(),
        }
    }
}

/// The struct in GLSL, with its fetcher.
pub fn declaration(name: &str, bytes: usize, fields: &[Field]) -> String {
    let line = |field: &Field| {
        // GLSL takes `.length` for a method.
        let suffix = if field.name == "length" { "_" } else { "" };
        format!("    {} {}{suffix};\n", field.glsl_type, field.name)
    };
    let lines: String = fields.iter().map(line).collect();
    format!(
        "struct {name} {{\n{lines}}};\n{}",
        fetcher(name, bytes, fields)
    )
}

/// `fetchName(texels, index)`, which reads a struct of whole texels by `texelAt` of `texels.glsl`.
/// The compiler drops the fetches of fields that go unused.
fn fetcher(name: &str, bytes: usize, fields: &[Field]) -> String {
    if !bytes.is_multiple_of(16) || fields.iter().any(|field| field.glsl_type.ends_with(']')) {
        return String::new();
    }
    let texels = bytes / 16;
    let fetch = |k| format!("    uvec4 t{k} = texelAt(texels, {texels} * index + {k});\n");
    let field = |&Field {
                     glsl_type: kind,
                     offset,
                     size,
                     ..
                 }: &Field| {
        let word = |at: usize| match kind.starts_with(['u', 'i']) {
            true => format!("t{}[{}]", at / 4, at % 4),
            false => format!("uintBitsToFloat(t{}[{}])", at / 4, at % 4),
        };
        let words: Vec<_> = (offset / 4..(offset + size) / 4).map(word).collect();
        format!("{kind}({})", words.join(", "))
    };
    format!(
        "#ifdef HAS_TEXELS\n{name} fetch{name}(usamplerBuffer texels, uint index) {{\n{}    \
         return {name}({});\n}}\n#endif\n",
        (0..texels).map(fetch).collect::<String>(),
        fields.iter().map(field).collect::<Vec<_>>().join(", ")
    )
}

/// Declares constants, then structs, and a function `glsl` that declares the same in GLSL. A field
/// that GLSL would place elsewhere fails to compile. The `stored` structs are the cache's own:
/// their fields' types and offsets are taken from there, and shaders only fetch them as texels.
#[macro_export]
macro_rules! shared {
    (@declare $name:ident $($field:ident)*) => {
        $crate::shared::declaration(
            stringify!($name),
            size_of::<$name>(),
            &[$($crate::shared::Field::new(
                stringify!($field),
                std::mem::offset_of!($name, $field),
                |own: &$name| &own.$field,
            )),*],
        )
    };
    (
        constants { $($(#[$constant_doc:meta])* $constant:ident: $constant_type:ty = $value:expr;)* }
        $(stored { $($stored:ident { $($stored_field:ident),* })* })?
        $($(#[$doc:meta])* struct $name:ident {
            $($(#[$field_doc:meta])* $field:ident: $type:ty,)*
        })*
    ) => {
        $($(#[$constant_doc])* pub const $constant: $constant_type = $value;)*

        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name {
                $($(#[$field_doc])* pub $field: $type,)*
            }

            $(const _: () = {
                let align = <$type as $crate::shared::Glsl>::ALIGN;
                assert!(std::mem::offset_of!($name, $field).is_multiple_of(align));
                assert!(size_of::<$name>().is_multiple_of(align));
            };)*
        )*

        pub(crate) fn glsl() -> String {
            use $crate::shared::Glsl;
            [
                $(format!(
                    "const {0} {1} = {0}({2:?});\n",
                    <$constant_type>::NAME, stringify!($constant), $constant
                ),)*
                $($($crate::shared!(@declare $stored $($stored_field)*),)*)?
                $($crate::shared!(@declare $name $($field)*),)*
            ]
            .concat()
        }
    };
}
