//! How an option is declared: once, as a typed field with its default, its range and its help.
//!
//! The command line, the panel and the printed command are all built from these declarations.

use std::ffi::OsStr;
use std::ops::RangeInclusive;

/// What is declared of an option besides its type.
#[derive(Debug)]
pub struct OptionInfo {
    /// The field's name. On the command line, hyphens stand for its underscores.
    pub id: &'static str,
    pub heading: &'static str,
    help: &'static str,
    /// What stands for its value in help. A switch has none.
    pub value_name: &'static str,
    /// Of a number.
    pub range: Option<RangeInclusive<f64>>,
}

impl OptionInfo {
    pub(super) const fn new(
        [id, heading, help, value_name]: [&'static str; 4],
        range: Option<RangeInclusive<f64>>,
    ) -> Self {
        Self {
            id,
            heading,
            help,
            value_name,
            range,
        }
    }

    /// As the command line spells it, without the leading hyphens.
    pub fn name(&self) -> String {
        self.id.replace('_', "-")
    }

    pub fn help(&self) -> &'static str {
        self.help.trim()
    }

    /// Refuses a value that its type or this option's range does not allow.
    pub fn check(&self, field: &dyn Field) -> Result<(), String> {
        if let Some(range) = &self.range {
            // An `f32` that prints as the range's end may lie just outside it.
            let [low, high] = [range.start(), range.end()].map(|&end| end as f32);
            let is_outside = |number: &f64| !(low..=high).contains(&(*number as f32));
            if field.numbers().iter().any(is_outside) {
                let text = |end: &f64| match *end == 0.0 || (1e-6..1e9).contains(&end.abs()) {
                    true => format!("{end}"),
                    false => format!("{end:e}"),
                };
                let (low, high) = (text(range.start()), text(range.end()));
                return Err(format!("give a number from {low} to {high}"));
            }
        }
        field.check()
    }
}

/// A struct of options, perhaps with others nested in it.
pub trait OptionGroup: Clone + Default {
    fn fields(&self) -> Vec<(&'static OptionInfo, &dyn Field)>;
    fn fields_mut(&mut self) -> Vec<(&'static OptionInfo, &mut dyn Field)>;

    /// The options that differ from their defaults.
    fn given(&self) -> Vec<(&'static OptionInfo, &dyn Field)> {
        let usual = Self::default();
        let both = self.fields().into_iter().zip(usual.fields());
        let differing = both.filter(|(own, usual)| own.1.texts() != usual.1.texts());
        differing.map(|(own, _)| own).collect()
    }

    /// The field of the option with this [id](OptionInfo::id).
    fn field_mut(&mut self, id: &str) -> Option<&mut dyn Field> {
        let mut fields = self.fields_mut().into_iter();
        fields
            .find(|(info, _)| info.id == id)
            .map(|(_, field)| field)
    }

    /// Whether the option with this id is one of the group's.
    fn has(id: &str) -> bool {
        Self::default().field_mut(id).is_some()
    }

    /// Gives an option its default again.
    fn reset(&mut self, id: &str) {
        self.copy_from(&Self::default(), id);
    }

    /// The values of the option with this id, as the command line spells them.
    fn texts(&self, id: &str) -> Vec<String> {
        let found = self.fields().into_iter().find(|(info, _)| info.id == id);
        found.map_or(Vec::new(), |(_, field)| field.texts())
    }

    /// Gives an option the value that it has in `other`.
    fn copy_from(&mut self, other: &Self, id: &str) {
        if let Some(own) = self.field_mut(id) {
            own.clear();
            for text in other.texts(id) {
                own.set(text.as_ref())
                    .expect("a value reads back as it prints");
            }
        }
    }
}

/// How a kind of value is written.
#[derive(Clone, Copy, Debug)]
pub struct Syntax {
    /// The option takes no value: it is on if it is given.
    pub is_switch: bool,
    /// The option may be given many times, and keeps every value.
    pub repeats: bool,
    /// Several values may be given at once, with commas between them.
    pub has_commas: bool,
    /// A value may start with a hyphen, as `-y` does.
    pub has_hyphens: bool,
    /// The value that the option has if it is given with none.
    pub implied: Option<&'static str>,
    /// All the values that there are, each with its help, or none if there are more.
    pub choices: &'static [(&'static str, &'static str)],
}

impl Syntax {
    pub const PLAIN: Self = Self {
        is_switch: false,
        repeats: false,
        has_commas: true,
        has_hyphens: false,
        implied: None,
        choices: &[],
    };
    pub const WITH_HYPHENS: Self = Self {
        has_hyphens: true,
        ..Self::PLAIN
    };
}

/// One value of an option. It parses from the text that it prints.
pub trait Value: Sized {
    const SYNTAX: Syntax = Syntax::PLAIN;

    fn parse(text: &str) -> Result<Self, String>;
    fn text(&self) -> String;

    fn parse_os(text: &OsStr) -> Result<Self, String> {
        Self::parse(text.to_str().ok_or("this is not Unicode text")?)
    }

    /// What a range applies to.
    fn number(&self) -> Option<f64> {
        None
    }
}

/// An option's field, whatever its type: one [`Value`], an optional one or a list.
pub trait Field {
    fn syntax(&self) -> Syntax;
    /// Replaces the value, or adds one to a list.
    fn set(&mut self, text: &OsStr) -> Result<(), String>;
    /// Empties an optional value or a list.
    fn clear(&mut self);
    fn texts(&self) -> Vec<String>;
    fn numbers(&self) -> Vec<f64>;
    /// Holds a value that was set in code to what its type's parser allows.
    fn check(&self) -> Result<(), String>;
}

macro_rules! fields {
    ($($shape:ty, $repeats:literal, |$own:ident, $new:ident| $values:expr, $set:expr, $clear:expr;)*) => {$(
        impl<T: Value> Field for $shape {
            fn syntax(&self) -> Syntax {
                Syntax { repeats: $repeats, has_commas: $repeats && T::SYNTAX.has_commas, ..T::SYNTAX }
            }

            fn set(&mut self, text: &OsStr) -> Result<(), String> {
                let ($own, $new) = (self, T::parse_os(text)?);
                $set;
                Ok(())
            }

            fn clear(&mut self) {
                let $own = self;
                $clear;
            }

            fn texts(&self) -> Vec<String> {
                let $own = self;
                $values.map(T::text).collect()
            }

            fn numbers(&self) -> Vec<f64> {
                let $own = self;
                $values.filter_map(T::number).collect()
            }

            fn check(&self) -> Result<(), String> {
                self.texts().iter().try_for_each(|text| T::parse(text).map(drop))
            }
        }
    )*};
}

fields! {
    T, false, |own, new| std::iter::once(own), *own = new, _ = own;
    Option<T>, false, |own, new| own.iter(), *own = Some(new), *own = None;
    Vec<T>, true, |own, new| own.iter(), own.push(new), Vec::clear(own);
}

/// Declares a struct of options under a heading. Each is `name: Type = default`, then the name of
/// its value and its range, if it has them. Its doc comment is its help. Groups follow `with`.
macro_rules! options {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident under $heading:literal {$(
            $(#[doc = $help:literal])+
            $field:ident: $type:ty = $default:expr $(, $value_name:literal $(in $range:expr)?)?;
        )*}
        $(with { $($(#[$group_doc:meta])* $group:ident: $group_type:ty,)* })?
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[doc = $help])+ pub $field: $type,)*
            $($($(#[$group_doc])* pub $group: $group_type,)*)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* $($($group: Default::default(),)*)? }
            }
        }

        const _: () = {
            use $crate::options::{Field, OptionGroup, OptionInfo};
            static INFOS: &[OptionInfo] = &[$(OptionInfo::new(
                [stringify!($field), $heading, concat!($($help),+), concat!($($value_name)?)],
                $crate::options::options!(@range $($($range)?)?),
            )),*];

            impl OptionGroup for $name {
                fn fields(&self) -> Vec<(&'static OptionInfo, &dyn Field)> {
                    let own = INFOS.iter().zip([$(&self.$field as &dyn Field),*]);
                    own$($(.chain(self.$group.fields()))*)?.collect()
                }

                fn fields_mut(&mut self) -> Vec<(&'static OptionInfo, &mut dyn Field)> {
                    let own = INFOS.iter().zip([$(&mut self.$field as &mut dyn Field),*]);
                    own$($(.chain(self.$group.fields_mut()))*)?.collect()
                }
            }
        };
    };
    (@range) => { None };
    (@range $range:expr) => { Some($range) };
}
pub(crate) use options;

/// Makes [`Value`]s of types that have `FromStr` and `Display`.
macro_rules! text_values {
    ($($type:ty $(= $syntax:expr)?),+) => {$(
        impl $crate::options::Value for $type {
            $(const SYNTAX: $crate::options::Syntax = $syntax;)?

            fn parse(text: &str) -> Result<Self, String> {
                text.parse::<Self>().map_err(|error| error.to_string())
            }

            fn text(&self) -> String {
                self.to_string()
            }
        }
    )+};
}
pub(crate) use text_values;

/// Declares an enum whose variants are chosen by name, and makes it a [`Value`].
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident $(or $implied:literal)? {
            $($(#[doc = $help:literal])* $variant:ident = $text:literal,)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[doc = $help])* $variant,)+ }

        $crate::options::choices!(@value $name [$($implied)?] $($variant $text concat!($($help),*),)+);
    };
    (@value $name:ident [$($implied:literal)?] $($variant:ident $text:literal $help:expr,)+) => {
        impl $crate::options::Value for $name {
            const SYNTAX: $crate::options::Syntax = $crate::options::Syntax {
                choices: &[$(($text, $help)),+],
                $(implied: Some($implied),)?
                ..$crate::options::Syntax::PLAIN
            };

            fn parse(text: &str) -> Result<Self, String> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(format!("give one of {}", [$($text),+].join(", "))),
                }
            }

            fn text(&self) -> String {
                match self { $(Self::$variant => $text,)+ }.into()
            }
        }
    };
}
pub(crate) use choices;
