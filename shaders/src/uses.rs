//! What a shader reads and writes, as its SPIR-V declares it.
//!
//! Descriptor layouts, barriers and byte floors all follow from this, so none can fall behind the
//! GLSL. The reflection crates list bindings, but do not say which of them the code stores to.

use std::collections::{BTreeMap, HashMap};

/// How a shader sees a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Uniform,
    Storage,
    /// A `usamplerBuffer`.
    Texels,
}

/// A binding that a shader's code refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub binding: u32,
    pub slot: Slot,
    pub reads: bool,
    pub writes: bool,
}

// The numbers of the SPIR-V specification.
const HEADER_WORDS: usize = 5;
const OP_VARIABLE: u32 = 59;
const OP_LOAD: u32 = 61;
const OP_STORE: u32 = 62;
const OP_COPY_MEMORY: u32 = 63;
const OP_ACCESS_CHAIN: u32 = 65;
const OP_IN_BOUNDS_ACCESS_CHAIN: u32 = 66;
const OP_DECORATE: u32 = 71;
const OP_COPY_OBJECT: u32 = 83;
const OP_ATOMIC_LOAD: u32 = 227;
const OP_ATOMIC_STORE: u32 = 228;
const OP_ATOMIC_EXCHANGE: u32 = 229;
const OP_ATOMIC_XOR: u32 = 242;
const DECORATION_BINDING: u32 = 33;
const CLASS_UNIFORM_CONSTANT: u32 = 0;
const CLASS_UNIFORM: u32 = 2;

/// The uses of a module from our own compiler, in the order of their bindings.
pub fn uses(module: &[u32]) -> Vec<Use> {
    let mut uses = BTreeMap::new();
    // The binding that each variable, and each pointer into one, leads to.
    let mut bindings = HashMap::new();
    for (opcode, operands) in instructions(module) {
        let mut touch = |pointer: u32, reads: bool, writes: bool| {
            let binding = bindings.get(&pointer);
            if let Some::<&mut Use>(own) = binding.and_then(|binding| uses.get_mut(binding)) {
                own.reads |= reads;
                own.writes |= writes;
            }
        };
        match (opcode, operands) {
            (OP_LOAD | OP_ATOMIC_LOAD, &[_, _, pointer, ..]) => touch(pointer, true, false),
            (OP_STORE | OP_ATOMIC_STORE, &[pointer, ..]) => touch(pointer, false, true),
            (OP_ATOMIC_EXCHANGE..=OP_ATOMIC_XOR, &[_, _, pointer, ..]) => {
                touch(pointer, true, true);
            }
            (OP_COPY_MEMORY, &[to, from, ..]) => {
                touch(to, false, true);
                touch(from, true, false);
            }
            (OP_DECORATE, &[id, DECORATION_BINDING, binding]) => _ = bindings.insert(id, binding),
            (OP_ACCESS_CHAIN | OP_IN_BOUNDS_ACCESS_CHAIN | OP_COPY_OBJECT, &[_, id, base, ..]) => {
                bindings.extend(bindings.get(&base).map(|&binding| (id, binding)));
            }
            (OP_VARIABLE, &[_, id, class, ..]) => {
                let unused = |&binding| Use {
                    binding,
                    slot: match class {
                        CLASS_UNIFORM_CONSTANT => Slot::Texels,
                        CLASS_UNIFORM => Slot::Uniform,
                        _ => Slot::Storage,
                    },
                    reads: false,
                    writes: false,
                };
                uses.extend(bindings.get(&id).map(|own| (*own, unused(own))));
            }
            _ => {}
        }
    }
    (uses.into_values().filter(|own| own.reads || own.writes)).collect()
}

fn instructions(module: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = module.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let own;
        (own, rest) = rest.split_at_checked((rest.first()? >> 16) as usize)?;
        Some((own.first()? & 0xffff, &own[1..]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::*;

    fn uses_of(spirv: &[u8]) -> Vec<Use> {
        uses(&bytemuck::pod_collect_to_vec(spirv))
    }

    #[test]
    fn loads_stores_and_atomics_are_told_apart() {
        let listed = |name| {
            let uses = uses_of(crate::spirv(name).unwrap()).into_iter();
            Vec::from_iter(uses.map(|own| (own.binding, own.slot, own.reads, own.writes)))
        };
        assert_eq!(
            listed("present.comp"),
            [
                (0, Slot::Storage, true, false),
                (1, Slot::Storage, false, true)
            ]
        );
        let ink = listed("ink.comp");
        assert!(ink.contains(&(BIND_UNIFORMS, Slot::Uniform, true, false)));
        assert!(ink.contains(&(BIND_PICTURE, Slot::Storage, true, true)));
        assert!(ink.contains(&(BIND_QUEUES, Slot::Storage, true, false)));
        assert!(ink.contains(&(BIND_SAMPLES + AS_TEXELS, Slot::Texels, true, false)));
    }

    #[test]
    fn no_shader_binds_more_than_a_device_must_offer() {
        for (name, spirv) in crate::SPIRV {
            let count = |slot| uses_of(spirv).iter().filter(|own| own.slot == slot).count() as u32;
            assert!(
                count(Slot::Storage) <= crate::MOST_STORAGE_BUFFERS,
                "{name}"
            );
            assert!(count(Slot::Texels) <= crate::MOST_TEXEL_BUFFERS, "{name}");
        }
    }
}
