-- The vocabulary of drypoint's styles, for luau-lsp. docs/styles/reference.md describes it.

-- A curve or a point, as a style's own function sees it.
declare extern type Subject with
	x: number
	y: number
	across: number
	down: number
	thickness: number
	alpha: number
	s: number
	t: number
	direction: number
	curvature: number
	length: number
	pass: number
	tone: number
	spacing: number
	depth: number
	farness: number
	depth_gap: number
	relief: number
	world_x: number
	world_y: number
	world_z: number
	facing: number
	crease_angle: number
	importance: number
	kept: number
	firmness: number
	invisibility: number
	part_number: number
	valence: number
	length_3d: number
	visible: boolean
	flat: boolean
	ground: boolean
	hidden: boolean
	outline: boolean
	silhouette: boolean
	closed: boolean
	important: boolean
	junction: boolean
	t_junction: boolean
	y_junction: boolean
	cusp: boolean
	contour: boolean
	crease: boolean
	border: boolean
	intersection: boolean
	material_boundary: boolean
	wire: boolean
	tangent_edge: boolean
	hatch: boolean
	suggestive: boolean
	ridge: boolean
	valley: boolean
	apparent_ridge: boolean
	suggestive_highlight: boolean
	principal_highlight: boolean
	demarcating: boolean
	kind: string
	part_name: string
	material_name: string?
	occludee: string?
	occluders: { string }
	world: vector
	normal: vector
	other_normal: vector
	surface_color: vector
	function get(self, rule: any): any
	function noise(self, wavelength: number?, channel: number?): number
	function random(self, channel: number?): number
	function tip(self, start: number?, finish: number?): number
	function turn(self, reach: number?): number
	function light(self, x: number?, y: number?, z: number?): number
	function distance(self, across: number?, down: number?): number
	function density(self, scale: number?, direction: number?): number
	function density_gradient(self, scale: number?): number
	function causal_density(self, scale: number?): number
	function clearance(self, radius: number?): number
	function speck(self, length: number?): boolean
	function corner(self, angle: number?): boolean
	function every(self, spacing: number?): boolean
	function part(self, patterns: string): boolean
	function behind(self, patterns: string): boolean
	function in_front_of(self, patterns: string): boolean
	function material(self, patterns: string): boolean
end

declare extern type Point extends Subject with
	index: number
	left: number
	right: number
	color: vector | string
	tangent: vector
	normal_2d: vector
	function copy(self): Point
end

declare extern type Curve extends Subject with
	points: { Point }
	kinds: { string }
	occludees: { string }
end

-- An edge that a chaining function may go on along.
declare extern type Candidate extends Curve with
	angle: number
	meets: boolean
end

declare extern type Rule with
	function __add(self, other: Rule | number): Rule
	function __sub(self, other: Rule | number): Rule
	function __mul(self, other: Rule | number): Rule
	function __div(self, other: Rule | number): Rule
	function __mod(self, other: Rule | number): Rule
	function __pow(self, other: Rule | number): Rule
	function __unm(self): Rule
	function above(self, other: Rule | number): Rule
	function below(self, other: Rule | number): Rule
	function equals(self, other: Rule | number): Rule
	function between(self, low: number, high: number): Rule
	function at_least(self, other: Rule | number): Rule
	function at_most(self, other: Rule | number): Rule
	function abs(self): Rule
	function floor(self): Rule
	function ease(self): Rule
	function from(self, zero: number, one: number): Rule
	function to(self, first: number, second: number, ...: number): Rule
	function blur(self, radius: number?): Rule
	function peaks(self): Rule
	function mean(self): Rule
	function min(self): Rule
	function max(self): Rule
	function first(self): Rule
	function last(self): Rule
	function variance(self): Rule
end

declare extern type Paint with
	function darken(self, amount: number?): Paint
	function lighten(self, amount: number?): Paint
	function dilute(self, strength: number?): Paint
	function contrast(self, amount: number?, threshold: number?): Paint
end

declare extern type Shader with
end
declare extern type Chaining with
end

type PointRule = Rule | number | boolean | (point: Point) -> (number | boolean)?
type CurveRule = Rule | number | boolean | (curve: Curve) -> (number | boolean)?
type AnyRule = Rule | number | boolean | (subject: Subject) -> (number | boolean)?
type Color = Paint | string | vector | (point: Point) -> string | vector
type AnyShader = Shader | (stroke: Curve) -> ()
type ChainOptions = { both_ways: boolean?, within: CurveRule?, passes: number?, stop: CurveRule? }
type ChainRule = Chaining | (edge: Curve, candidates: { Candidate }) -> Candidate?
type StippleOptions = { tone: PointRule?, spacing: PointRule?, closest: number?, gap: (number | boolean)? }
type HatchOptions = StippleOptions & { follow: ("form" | "level" | "page")?, angle: CurveRule?, ragged: number? }

declare extern type Layer with
	function hatch(self, options: HatchOptions?): Layer
	function stipple(self, options: StippleOptions?): Layer
	function select(self, ...: CurveRule): Layer
	function reject(self, ...: CurveRule): Layer
	function sort(self, ...: CurveRule | (a: Curve, b: Curve) -> boolean): Layer
	function chain(self, rule: (ChainRule | ChainOptions)?, options: ChainOptions?): Layer
	function split(self, start: PointRule, stop: PointRule?): Layer
	function split_recursive(self, cost: PointRule, done: CurveRule, only: PointRule?): Layer
	function keep(self, ...: PointRule): Layer
	function shade(self, ...: AnyShader): Layer
	function sync(self): Layer
	function draw(self): Layer
end

declare function layer(name: string): Layer
-- The options are min, max, choices and help. The checker cannot infer them beside a generic.
declare function param<T>(name: string, default: T, options: any?): T
declare function paper(color: string | vector, options: { tooth: number?, image: string? }?): ()
declare function lines(...: string): ()
declare function pictorial_lines(...: string): ()
declare function lighting(options: { shadows: number?, cavities: number?, reflected: number?, colors: number?, softness: number?, ground: boolean? }): ()
declare function fill(color: Color, options: { where: PointRule?, bands: PointRule? }?): ()
declare function boil(hold: number?, drawings: number?): ()
declare function more_detail(amount: number?): ()
declare function needs(what: "importance"): ()

declare its: {
	x: Rule,
	y: Rule,
	across: Rule,
	down: Rule,
	thickness: Rule,
	alpha: Rule,
	s: Rule,
	t: Rule,
	direction: Rule,
	curvature: Rule,
	length: Rule,
	pass: Rule,
	tone: Rule,
	spacing: Rule,
	depth: Rule,
	farness: Rule,
	depth_gap: Rule,
	relief: Rule,
	world_x: Rule,
	world_y: Rule,
	world_z: Rule,
	facing: Rule,
	crease_angle: Rule,
	importance: Rule,
	kept: Rule,
	firmness: Rule,
	invisibility: Rule,
	part_number: Rule,
	valence: Rule,
	length_3d: Rule,
	noise: (wavelength: number?, channel: number?) -> Rule,
	random: (channel: number?) -> Rule,
	tip: (start: number?, finish: number?) -> Rule,
	turn: (reach: number?) -> Rule,
	light: (x: number?, y: number?, z: number?) -> Rule,
	distance: (across: number?, down: number?) -> Rule,
	density: (scale: number?, direction: number?) -> Rule,
	density_gradient: (scale: number?) -> Rule,
	causal_density: (scale: PointRule?) -> Rule,
	clearance: (radius: number?) -> Rule,
	surface: Paint,
	ink: Paint,
}

declare is: {
	visible: Rule,
	flat: Rule,
	ground: Rule,
	hidden: Rule,
	outline: Rule,
	silhouette: Rule,
	closed: Rule,
	important: Rule,
	junction: Rule,
	t_junction: Rule,
	y_junction: Rule,
	cusp: Rule,
	contour: Rule,
	crease: Rule,
	border: Rule,
	intersection: Rule,
	material_boundary: Rule,
	wire: Rule,
	tangent_edge: Rule,
	hatch: Rule,
	suggestive: Rule,
	ridge: Rule,
	valley: Rule,
	apparent_ridge: Rule,
	suggestive_highlight: Rule,
	principal_highlight: Rule,
	demarcating: Rule,
	speck: (length: number?) -> Rule,
	corner: (angle: number?) -> Rule,
	every: (spacing: number?) -> Rule,
	part: (patterns: string) -> Rule,
	behind: (patterns: string) -> Rule,
	in_front_of: (patterns: string) -> Rule,
	material: (patterns: string) -> Rule,
}

declare by: {
	nature: Chaining,
	silhouette: Chaining,
	outline: Chaining,
	none: Chaining,
	direction: (sharpest: number?) -> Chaining,
	depth: (tolerance: number?) -> Chaining,
	sketchy: (passes: number?) -> Chaining,
	bridging: (longest: number?, deepest: number?) -> Chaining,
}

declare scene: {
	width: number,
	height: number,
	aspect: number,
	scale: number,
	eye: vector,
	target: vector,
	up: vector,
	fov: number,
	low: vector,
	high: vector,
	diagonal: number,
}

declare function all(...: AnyRule): Rule
declare function any(...: AnyRule): Rule
declare function none(...: AnyRule): Rule
declare function rule(value: AnyRule): Rule

declare function paint(color: Color): Paint
declare function ramp(by: PointRule, first: Color, second: Color, ...: Color): Paint
declare function palette(by: PointRule, first: Color, ...: Color): Paint
declare function rgb(red: PointRule, green: PointRule, blue: PointRule): Paint

declare function thickness(width: PointRule, right: PointRule?): Shader
declare function thicken(factor: PointRule): Shader
declare function calligraphic(thin: PointRule?, thick: PointRule?, angle: number?): Shader
declare function taper(start: CurveRule?, finish: CurveRule?, tip: number?): Shader
declare function color(color: Color): Shader
declare function alpha(alpha: PointRule): Shader
declare function fade(factor: PointRule): Shader
declare function resample(spacing: number?): Shader
declare function reverse(): Shader
declare function wobble(amount: PointRule?, wavelength: number?, octaves: number?): Shader
declare function wave(amount: PointRule?, wavelength: number?): Shader
declare function offset(distance: PointRule): Shader
declare function shift(x: PointRule, y: PointRule): Shader
declare function transform(options: { scale: CurveRule?, scale_y: CurveRule?, rotate: CurveRule?, pivot: ("centre" | "start" | "end" | "page")? }): Shader
declare function smooth(radius: number?, corner: number?): Shader
declare function diffuse(rounds: number?, edge: number?): Shader
declare function bezier(tolerance: number?): Shader
declare function polygonalize(tolerance: number?): Shader
declare function simplify(tolerance: number?): Shader
declare function guide(offset: number?): Shader
declare function circle(turns: number?, stray: number?): Shader
declare function ellipse(turns: number?, stray: number?): Shader
declare function square(overshoot: number?): Shader
declare function stretch(start: CurveRule?, finish: CurveRule?): Shader
declare function trim(start: CurveRule?, finish: CurveRule?): Shader
declare function halo(gap: number?): Shader
declare function hatch(length: PointRule?, spacing: number?, angle: number?): Shader
declare function stitches(length: number?, gap: number?): Shader
declare function dashes(length: number, ...: number): Shader
declare function cap(shape: "round" | "butt" | "square"): Shader
declare function medium(name: "thick" | "wet" | "dry"): Shader
declare function grain(amount: number?): Shader
declare function pen(number: CurveRule): Shader
declare function texture(name: string, period: number?): Shader
declare function when(rule: CurveRule, ...: AnyShader): Shader
