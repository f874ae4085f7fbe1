#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::fs::write(drypoint_fuzz::beside_model("a.mtl"), bytes).unwrap();
    let model = b"mtllib a.mtl\nusemtl a\nv 0 0 0\nf 1 1 1";
    drypoint_fuzz::check("model.obj", model);
});
