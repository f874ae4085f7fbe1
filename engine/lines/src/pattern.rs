/// Whether a part's or a material's name fits a pattern, in which `*` stands for any text and `?`
/// for any one character. Case does not count.
pub fn name_fits(pattern: &str, name: &str) -> bool {
    let [pattern, name] =
        [pattern, name].map(|text| text.to_lowercase().chars().collect::<Vec<_>>());
    let (mut p, mut n) = (0, 0);
    // Where to try again, with the last star taking one more character.
    let mut retry = None;
    while n < name.len() {
        match (pattern.get(p), retry) {
            (Some('*'), _) => (retry, p) = (Some((p, n)), p + 1),
            (Some(&c), _) if c == '?' || c == name[n] => (p, n) = (p + 1, n + 1),
            (_, Some((star, from))) => (retry, p, n) = (Some((star, from + 1)), star + 1, from + 1),
            (_, None) => return false,
        }
    }
    pattern[p..].iter().all(|&c| c == '*')
}

#[test]
fn stars_and_question_marks_fit_in_any_case() {
    for pattern in ["Piston_12", "piston*", "*_1?", "*o*2*", "*"] {
        assert!(name_fits(pattern, "Piston_12"), "{pattern}");
    }
    for pattern in ["piston", "?piston*", "*_1", ""] {
        assert!(!name_fits(pattern, "Piston_12"), "{pattern}");
    }
}
