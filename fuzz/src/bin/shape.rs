#![no_main]

use drypoint_import::{Fineness, Label, parse_shape};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drypoint_fuzz::check_reader(|| parse_shape(Fineness::default(), bytes, &[Label::default()]));
});
