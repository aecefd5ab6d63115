//! Writing a Rust declaration as WGSL.

use glam::{IVec2, UVec2, UVec4, Vec2, Vec4};

/// A type that has the same members in WGSL.
pub(crate) trait Wgsl: Sized {
    fn name() -> String;

    /// A struct's members. Other types have none.
    fn members() -> Vec<Member> {
        Vec::new()
    }

    /// WGSL that reads a value in Rust's layout from `buffer[at + first]` on, where `at` is a WGSL variable.
    fn load(buffer: &str, first: usize) -> String {
        Type::of::<Self>().load_members(buffer, first)
    }

    /// Statements that write `value` there.
    fn store(buffer: &str, first: usize, value: &str) -> String {
        Type::of::<Self>().store_members(buffer, first, value)
    }

    /// The struct's declaration.
    fn declare() -> String {
        Type::of::<Self>().declare()
    }
}

/// A [`Wgsl`] type as a value, so that what writes its WGSL is compiled once, and not for each of a hundred types.
pub(crate) struct Type {
    pub name: String,
    /// Its size in Rust, in words of 4 bytes.
    pub words: usize,
    members: Vec<Member>,
    load: fn(&str, usize) -> String,
    store: fn(&str, usize, &str) -> String,
}

impl Type {
    pub fn of<T: Wgsl>() -> Self {
        Self { name: T::name(), words: size_of::<T>() / 4, members: T::members(), load: T::load, store: T::store }
    }

    fn load_members(self, buffer: &str, first: usize) -> String {
        let members = self.members.iter().map(|member| (member.load)(buffer, first + member.word));
        format!("{}({})", self.name, members.collect::<Vec<_>>().join(", "))
    }

    fn store_members(self, buffer: &str, first: usize, value: &str) -> String {
        let store = |member: &Member| (member.store)(buffer, first + member.word, &format!("{value}.{}", member.name));
        self.members.iter().map(store).collect()
    }

    fn declare(self) -> String {
        let members: String = self.members.iter().map(|it| format!("    {}: {},\n", it.name, it.type_name)).collect();
        format!("struct {} {{\n{members}}}\n", self.name)
    }

    /// For a struct `Name` in an `array<u32>`: `NAME_WORDS`, the offset `NAME_MEMBER` of each member, and `load_name(at)`.
    pub fn loader(&self, buffer: &str) -> String {
        let (name, snake) = (&self.name, snake_case(&self.name));
        let offsets = self.members.iter().map(|it| (it.name, it.word)).chain([("words", self.words)]);
        let offsets: String =
            offsets.map(|(it, word)| constant(&format!("{snake}_{it}").to_uppercase(), word)).collect();
        format!("{offsets}fn load_{snake}(at: u32) -> {name} {{ return {}; }}\n", (self.load)(buffer, 0))
    }

    /// `store_name(at, value)`, likewise.
    pub fn storer(&self, buffer: &str) -> String {
        let (name, body) = (&self.name, (self.store)(buffer, 0, "value"));
        format!("fn store_{}(at: u32, value: {name}) {{\n{body}}}\n", snake_case(name))
    }
}

pub(crate) struct Member {
    pub name: &'static str,
    pub type_name: String,
    /// Its offset in the Rust struct, in words of 4 bytes.
    pub word: usize,
    load: fn(&str, usize) -> String,
    store: fn(&str, usize, &str) -> String,
}

impl Member {
    // It has hundreds of callers, none of them in a hurry.
    #[inline(never)]
    pub fn new<T: Wgsl>(name: &'static str, bytes: usize) -> Self {
        Self { name, type_name: T::name(), word: bytes / 4, load: T::load, store: T::store }
    }
}

macro_rules! scalars {
    ($($type:ty => $name:literal),*) => {$(
        impl Wgsl for $type {
            fn name() -> String {
                $name.into()
            }

            fn load(buffer: &str, first: usize) -> String {
                format!("bitcast<{}>({buffer}[at + {first}u])", $name)
            }

            fn store(buffer: &str, first: usize, value: &str) -> String {
                format!("    {buffer}[at + {first}u] = bitcast<u32>({value});\n")
            }
        }
    )*};
}

macro_rules! vectors {
    ($($type:ty => $name:literal of $scalar:ty [$($axis:literal),*]),*) => {$(
        impl Wgsl for $type {
            fn name() -> String {
                $name.into()
            }

            fn members() -> Vec<Member> {
                (0..).step_by(4).zip([$($axis),*]).map(|(bytes, axis)| Member::new::<$scalar>(axis, bytes)).collect()
            }
        }
    )*};
}

scalars!(u32 => "u32", i32 => "i32", f32 => "f32", [u8; 4] => "u32");
vectors!(
    Vec2 => "vec2f" of f32 ["x", "y"], IVec2 => "vec2i" of i32 ["x", "y"], UVec2 => "vec2u" of u32 ["x", "y"],
    Vec4 => "vec4f" of f32 ["x", "y", "z", "w"], UVec4 => "vec4u" of u32 ["x", "y", "z", "w"]
);

impl<T: Wgsl, const N: usize> Wgsl for [T; N] {
    fn name() -> String {
        format!("array<{}, {N}>", T::name())
    }

    fn load(buffer: &str, first: usize) -> String {
        let items: Vec<_> = (0..N).map(|index| T::load(buffer, first + index * size_of::<T>() / 4)).collect();
        format!("array({})", items.join(", "))
    }

    fn store(buffer: &str, first: usize, value: &str) -> String {
        (0..N).map(|index| T::store(buffer, first + index * size_of::<T>() / 4, &format!("{value}[{index}]"))).collect()
    }
}

/// A constant's value as WGSL, with every bit kept.
pub(crate) trait Literal {
    fn literal(self) -> String;
}

impl Literal for u32 {
    fn literal(self) -> String {
        format!("{self}u")
    }
}

impl Literal for usize {
    fn literal(self) -> String {
        format!("{self}u")
    }
}

impl Literal for f32 {
    fn literal(self) -> String {
        // The shortest decimal of an f32 can lie past the largest f32, which some compilers reject.
        format!("{:e}f", f64::from(self))
    }
}

#[inline(never)]
pub(crate) fn constant(name: &str, value: impl Literal) -> String {
    format!("const {name} = {};\n", value.literal())
}

/// `BodyState` as `body_state`.
pub(crate) fn snake_case(name: &str) -> String {
    let letters = name.char_indices().map(|(at, letter)| (at > 0 && letter.is_uppercase(), letter));
    letters
        .map(|(starts_word, letter)| format!("{}{}", if starts_word { "_" } else { "" }, letter.to_lowercase()))
        .collect()
}

/// Declares constants, enums and structs as written, and a function `wgsl` that declares the same in WGSL. There a
/// variant `Enum::Variant` is the constant `ENUM_VARIANT`.
macro_rules! shared {
    (@[$($done:expr,)*]) => {
        pub(super) fn wgsl() -> String {
            [$($done,)*].concat()
        }
    };
    (@[$($done:expr,)*] $(#[$meta:meta])* $vis:vis const $name:ident: $type:ty = $value:expr; $($rest:tt)*) => {
        $(#[$meta])* $vis const $name: $type = $value;
        shared!(@[$($done,)* $crate::layout::wgsl::constant(stringify!($name), $name),] $($rest)*);
    };
    (@[$($done:expr,)*] $(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* } $($rest:tt)*) => {
        $(#[$meta])* $vis enum $name { $($(#[$doc])* $variant,)* }
        shared!(@[$($done,)* $($crate::layout::wgsl::constant(
            &$crate::layout::wgsl::snake_case(concat!(stringify!($name), stringify!($variant))).to_uppercase(),
            $name::$variant as u32,
        ),)*] $($rest)*);
    };
    (@[$($done:expr,)*] $(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* pub $field:ident: $type:ty,)*
    } $($rest:tt)*) => {
        $(#[$meta])* $vis struct $name { $($(#[$field_meta])* pub $field: $type,)* }

        impl $crate::layout::wgsl::Wgsl for $name {
            fn name() -> String {
                stringify!($name).into()
            }

            fn members() -> Vec<$crate::layout::wgsl::Member> {
                vec![$($crate::layout::wgsl::Member::new::<$type>(stringify!($field), std::mem::offset_of!(Self, $field))),*]
            }
        }
        shared!(@[$($done,)* <$name as $crate::layout::wgsl::Wgsl>::declare(),] $($rest)*);
    };
    (@$($stuck:tt)*) => {
        compile_error!("`shared!` takes constants, enums without data, and structs whose fields are all `pub`");
    };
    ($($items:tt)*) => {
        shared!(@[] $($items)*);
    };
}

pub(super) use shared;
