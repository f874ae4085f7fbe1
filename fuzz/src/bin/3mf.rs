#![no_main]

// A changed byte within an archive fails its checksum, so text is zipped here to reach the parser.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match str::from_utf8(bytes) {
    Ok(text) => {
        let parts = [("3D/3dmodel.model", text), ("a", text)];
        drypoint_fuzz::check("model.3mf", &drypoint_samples::zip_of(&parts));
    }
    Err(_) => drypoint_fuzz::check("model.3mf", bytes),
});
