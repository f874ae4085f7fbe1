//! Defines a struct or constant once, for Rust and for GLSL.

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
}

/// `fetchName(texels, index)`, which reads a struct of whole texels from a `usamplerBuffer`. The
/// compiler drops the fetches of fields that go unused. Each field is a type, an offset and a size.
pub fn fetcher(name: &str, bytes: usize, fields: &[(&str, usize, usize)]) -> String {
    if !bytes.is_multiple_of(16) {
        return String::new();
    }
    let texels = bytes / 16;
    let fetch = |k| format!("    uvec4 t{k} = texelFetch(texels, int({texels} * index + {k}));\n");
    let field = |&(kind, offset, size): &(&str, usize, usize)| {
        let word = |at: usize| match kind.starts_with(['u', 'i']) {
            true => format!("t{}[{}]", at / 4, at % 4),
            false => format!("uintBitsToFloat(t{}[{}])", at / 4, at % 4),
        };
        let words: Vec<_> = (offset / 4..(offset + size) / 4).map(word).collect();
        format!("{kind}({})", words.join(", "))
    };
    format!(
        "{name} fetch{name}(usamplerBuffer texels, uint index) {{\n{}    return {name}({});\n}}\n",
        (0..texels).map(fetch).collect::<String>(),
        fields.iter().map(field).collect::<Vec<_>>().join(", ")
    )
}

/// Declares constants, then structs, and a function `glsl` that declares the same in GLSL,
/// each struct with its [`fetcher`]. A field that GLSL would place elsewhere fails to compile.
#[macro_export]
macro_rules! shared {
    (
        constants { $($(#[$constant_doc:meta])* $constant:ident: $constant_type:ty = $value:expr;)* }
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
                $(format!(
                    "struct {} {{\n{}}};\n",
                    stringify!($name),
                    [$(format!("    {} {};\n", <$type>::NAME, stringify!($field))),*].concat()
                ),)*
                $($crate::shared::fetcher(
                    stringify!($name),
                    size_of::<$name>(),
                    &[$((<$type>::NAME, std::mem::offset_of!($name, $field), size_of::<$type>())),*],
                ),)*
            ]
            .concat()
        }
    };
}
