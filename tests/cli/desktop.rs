//! The viewer among other programs: the clipboard, dropped files and file dialogs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::display::{Window, are_alike, eventually};
use crate::support::{Sandbox, box_obj};
use crate::viewer::{SIZE, rendered, ring};

type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Another program on the window's X server.
struct Neighbour {
    server: RustConnection,
    own: u32,
}

impl Neighbour {
    fn of(window: &Window) -> Fallible<Self> {
        let (server, screen) = RustConnection::connect(Some(&window.display))?;
        let (own, root) = (server.generate_id()?, server.setup().roots[screen].root);
        let class = WindowClass::INPUT_ONLY;
        server.create_window(0, own, root, 0, 0, 1, 1, 0, class, 0, &Default::default())?;
        Ok(Self { server, own })
    }

    fn atom(&self, name: &str) -> Fallible<u32> {
        Ok(self
            .server
            .intern_atom(false, name.as_bytes())?
            .reply()?
            .atom)
    }

    fn next<T>(&self, pick: impl Fn(Event) -> Option<T>) -> Fallible<T> {
        self.server.flush()?;
        Ok(eventually(|| pick(self.server.poll_for_event().unwrap()?)))
    }

    fn paste(&self) -> Fallible<String> {
        let (server, own) = (&self.server, self.own);
        let (board, text) = (self.atom("CLIPBOARD")?, self.atom("UTF8_STRING")?);
        eventually(|| {
            let owner = server.get_selection_owner(board).ok()?.reply().ok()?.owner;
            (owner != NONE).then_some(())
        });
        server.convert_selection(own, board, text, board, CURRENT_TIME)?;
        self.next(|event| matches!(event, Event::SelectionNotify(_)).then_some(()))?;
        let pasted = server.get_property(true, own, board, AtomEnum::ANY, 0, 1 << 16)?;
        Ok(String::from_utf8(pasted.reply()?.value)?)
    }

    /// Drops a file on the window that has the focus, as a file manager does by XDND.
    fn drop_file(&self, uri: &str) -> Fallible {
        let (server, own, none) = (&self.server, self.own, EventMask::NO_EVENT);
        let target = server.get_input_focus()?.reply()?.focus;
        let (list, copy) = (self.atom("text/uri-list")?, self.atom("XdndActionCopy")?);
        let tell = |what: &str, data: [u32; 5]| -> Fallible {
            let message = ClientMessageEvent::new(32, target, self.atom(what)?, data);
            Ok(server.send_event(false, target, none, message)?.check()?)
        };
        server.set_selection_owner(own, self.atom("XdndSelection")?, CURRENT_TIME)?;
        tell("XdndEnter", [own, 5 << 24, list, NONE, NONE])?;
        tell("XdndPosition", [own, 0, 50 << 16 | 50, CURRENT_TIME, copy])?;
        let ask = self.next(|event| match event {
            Event::SelectionRequest(ask) => Some(ask),
            _ => None,
        })?;
        let uris = format!("{uri}\r\n").into_bytes();
        server.change_property8(PropMode::REPLACE, ask.requestor, ask.property, list, &uris)?;
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: ask.time,
            requestor: ask.requestor,
            selection: ask.selection,
            target: list,
            property: ask.property,
        };
        server.send_event(false, ask.requestor, none, answer)?;
        tell("XdndDrop", [own, 0, CURRENT_TIME, 0, 0])
    }
}

#[test]
fn the_command_is_on_the_clipboard_and_models_and_styles_may_be_dropped() -> Fallible {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0; 3]));
    sandbox.write("ring.ply", ring(4));
    sandbox.write("a ring.ply", ring(4));
    sandbox.write("mine.luau", sandbox.ok("styles show blueprint").stdout);
    let window = Window::open(&sandbox, &format!("box.obj {SIZE} --eye 3,4,5 --only box"));
    window.viewer.wait_for("drew");
    let neighbour = Neighbour::of(&window)?;
    window.press("c");
    let said = window.viewer.wait_for("Copied: ");
    assert_eq!(neighbour.paste()?, said.split_once("Copied: ").unwrap().1);

    // The first model's camera and parts are forgotten.
    let folder = format!("file://{}", sandbox.path("").display());
    neighbour.drop_file(&format!("{folder}a%20ring.ply"))?;
    window.shows(&rendered(&sandbox, &format!("ring.ply {SIZE}")));
    neighbour.drop_file(&format!("{folder}mine.luau"))?;
    window.shows(&rendered(
        &sandbox,
        &format!("ring.ply {SIZE} --style mine.luau"),
    ));
    Ok(())
}

#[test]
fn what_a_file_dialog_answers_is_opened_or_written() {
    const BROWSE: &str = "mousemove 180 303 sleep 0.2 click 1";
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0; 3]));
    sandbox.write("ring.ply", ring(4));
    // With no portal, the dialog is zenity. This one answers at once.
    let script = "#!/bin/sh\ncase $* in *--save*) echo \"$PWD/chosen.png\";; *) echo \"$PWD/ring.ply\";; esac";
    let zenity = sandbox.write("bin/zenity", script);
    fs::set_permissions(zenity, fs::Permissions::from_mode(0o755)).unwrap();
    let mut view = sandbox.command(&format!("view box.obj {SIZE}"));
    view.env("PATH", sandbox.path("bin"));
    let no_bus = format!("unix:path={}", sandbox.path("no-bus").display());
    let window = Window::of(view.env("DBUS_SESSION_BUS_ADDRESS", no_bus));
    window.viewer.wait_for("drew");

    window.press("ctrl+o");
    let ring = rendered(&sandbox, &format!("ring.ply {SIZE}"));
    window.shows(&ring);
    window.press("ctrl+e");
    window.wait_until(&ring, |shot| shot.at(2, 2) != [255; 4]);
    window.xdotool(BROWSE);
    window.viewer.wait_for("Saved");
    assert!(are_alike(&sandbox.picture("chosen.png"), &ring));
}

#[test]
fn with_no_file_dialog_the_window_lists_files_itself() {
    const SECOND_ROW: &str = "mousemove 300 200 sleep 0.2 click 1";
    let sandbox = Sandbox::new();
    sandbox.write("models/z.obj", box_obj([0.0; 3], [1.0; 3]));
    sandbox.write("models/ring.ply", ring(4));
    let mut view = sandbox.command(&format!("view models/z.obj {SIZE}"));
    view.env("PATH", sandbox.path("bin"));
    let no_bus = format!("unix:path={}", sandbox.path("no-bus").display());
    let window = Window::of(view.env("DBUS_SESSION_BUS_ADDRESS", no_bus));
    let ring = rendered(&sandbox, &format!("models/ring.ply {SIZE}"));
    window.viewer.wait_for("drew");

    window.press("ctrl+o");
    window.wait_until(&ring, |shot| shot.at(2, 2) != [255; 4]);
    window.xdotool(SECOND_ROW);
    window.shows(&ring);
}
