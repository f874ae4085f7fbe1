//! Shell completions and man pages.

use crate::support::{Outcome, Sandbox};

#[test]
fn bash_completes_commands_options_and_values() {
    let sandbox = Sandbox::new();
    sandbox.write("script", sandbox.ok("completions bash").stdout);
    let complete = |line: &str| {
        let ask = r#"source ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                     _drypoint drypoint "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}""#;
        let mut bash = sandbox.program("bash");
        bash.args(["-c", ask, "bash"]).args(line.split(' '));
        Outcome::of(&mut bash).succeeded().stdout
    };
    assert_eq!(complete("drypoint ren"), "render\n");
    assert_eq!(complete("drypoint render --pipel"), "--pipeline\n");
    assert_eq!(complete("drypoint render --pipeline r"), "raster\n");
}

#[test]
fn every_command_has_a_man_page_with_its_options() {
    let sandbox = Sandbox::new();
    sandbox.ok("man share/man1");
    let help = sandbox.ok("--help").stdout;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = commands.map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|name| *name != "help") {
        let page = sandbox.text(&format!("share/man1/drypoint-{command}.1"));
        assert!(page.contains(".SH SYNOPSIS"), "{page}");
    }
    assert!(sandbox.text("share/man1/drypoint.1").contains("render"));
    let render = sandbox.text("share/man1/drypoint-render.1");
    assert!(render.contains(r"\-\-crease\-angle"));
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("taken", "");
    sandbox.run("man taken/man1").failed(1, "taken/man1");
}
