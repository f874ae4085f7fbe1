//! What keys and buttons do. The keys are listed once, for the keyboard and for the help.

use drypoint_studio::{Extent, NamedView};
use egui::{Event, Key};
use glam::{DVec2, DVec3};

use super::Interface;
use crate::session::Session;

/// In heights of the picture: a turn of 15°.
const ARROW_DRAG: f64 = 1.0 / 15.0;
const KEY_ZOOM: f64 = 1.25;
const DETAIL_STEPS: f32 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Fit,
    LookFrom(NamedView),
    Turn(DVec2),
    Zoom(f64),
    SwitchProjection,
    SetUp(DVec3),
    NextUp,
    Detail(f32),
    Open,
    Export,
    AddFigure,
    CopyCommand,
    SwitchPanel,
    SwitchProfiler,
    SwitchKeys,
    Quit,
}

pub enum Trigger {
    /// By the character, wherever the keyboard has it.
    Text(&'static str),
    Key(Key),
    /// With Ctrl, or with Command on a Mac.
    Command(Key),
}

pub struct Binding {
    pub keys: &'static str,
    pub help: &'static str,
    triggers: &'static [(Trigger, Action)],
}

const fn bind(
    keys: &'static str,
    help: &'static str,
    triggers: &'static [(Trigger, Action)],
) -> Binding {
    Binding {
        keys,
        help,
        triggers,
    }
}

#[rustfmt::skip]
pub const BINDINGS: &[Binding] = {
    use {Action::*, NamedView as View, Trigger::{Command, Text}};
    &[
        bind("Drag", "Orbit", &[]),
        bind("Right drag", "Pan; so do the middle button and Shift", &[]),
        bind("Wheel", "Zoom to the cursor", &[]),
        bind("Click", "Select a part, to hide, isolate, ghost or highlight it", &[]),
        bind("Double-click", "Centre a point, and orbit about it", &[]),
        bind("Arrows", "Orbit by 15°", &[
            (Trigger::Key(Key::ArrowLeft), Turn(DVec2::new(-ARROW_DRAG, 0.0))),
            (Trigger::Key(Key::ArrowRight), Turn(DVec2::new(ARROW_DRAG, 0.0))),
            (Trigger::Key(Key::ArrowUp), Turn(DVec2::new(0.0, -ARROW_DRAG))),
            (Trigger::Key(Key::ArrowDown), Turn(DVec2::new(0.0, ARROW_DRAG))),
        ]),
        bind("+  -", "Zoom", &[
            (Text("+"), Zoom(KEY_ZOOM)), (Text("="), Zoom(KEY_ZOOM)), (Text("-"), Zoom(1.0 / KEY_ZOOM)),
        ]),
        bind("F", "Fit the model", &[(Text("f"), Fit)]),
        bind("1 to 6", "Front, back, left, right, top, bottom", &[
            (Text("1"), LookFrom(View::FRONT)), (Text("2"), LookFrom(View::BACK)),
            (Text("3"), LookFrom(View::LEFT)), (Text("4"), LookFrom(View::RIGHT)),
            (Text("5"), LookFrom(View::TOP)), (Text("6"), LookFrom(View::BOTTOM)),
        ]),
        bind("7  0", "Isometric, three-quarter", &[
            (Text("7"), LookFrom(View::ISO)), (Text("0"), LookFrom(View::THREE_QUARTER)),
        ]),
        bind("P", "Perspective or parallel", &[(Text("p"), SwitchProjection)]),
        bind("U", "The next up axis", &[(Text("u"), NextUp)]),
        bind("[  ]", "Less detail, more detail", &[(Text("["), Detail(-1.0)), (Text("]"), Detail(1.0))]),
        bind("Ctrl O", "Open a model or a style; or drop one here", &[(Command(Key::O), Open)]),
        bind("Ctrl E", "Export what is on screen", &[(Command(Key::E), Export)]),
        bind("Ctrl D", "Add this view to a figure file", &[(Command(Key::D), AddFigure)]),
        bind("C", "Copy the command that draws this view", &[(Text("c"), CopyCommand)]),
        bind("H", "Hide the panel", &[(Text("h"), SwitchPanel)]),
        bind("T", "The profiler", &[(Text("t"), SwitchProfiler)]),
        bind("?", "This list", &[(Text("?"), SwitchKeys), (Trigger::Key(Key::F1), SwitchKeys)]),
        bind("Ctrl Q", "Quit", &[(Command(Key::Q), Quit), (Command(Key::W), Quit)]),
    ]
};

impl Action {
    pub fn of(event: &Event) -> Option<Self> {
        let mut triggers = BINDINGS.iter().flat_map(|binding| binding.triggers);
        let found = triggers.find(|(trigger, _)| match (trigger, event) {
            (Trigger::Text(text), Event::Text(typed)) => typed.eq_ignore_ascii_case(text),
            (
                Trigger::Key(wanted),
                Event::Key {
                    key, pressed: true, ..
                },
            ) => key == wanted,
            (
                Trigger::Command(wanted),
                Event::Key {
                    key,
                    pressed: true,
                    modifiers,
                    ..
                },
            ) => key == wanted && modifiers.command,
            _ => false,
        });
        found.map(|&(_, action)| action)
    }
}

impl Interface {
    pub(super) fn act(&mut self, actions: &mut Vec<Action>, session: &mut Session) {
        for action in actions.drain(..) {
            self.context.request_repaint();
            match action {
                Action::Detail(steps) => {
                    let detail = &mut session.options.ink.detail;
                    *detail =
                        (((*detail * DETAIL_STEPS).round() + steps) / DETAIL_STEPS).clamp(0.0, 1.0);
                }
                Action::Open => session.ask_what_to_open(),
                Action::Export => session.export_name = session.orbit.map(|_| session.free_name()),
                Action::AddFigure => {
                    session.export_name = session.orbit.map(|_| session.figure_file_name());
                }
                Action::CopyCommand => {
                    let command = session.render_command();
                    self.context.copy_text(command.clone());
                    session.say(format!("Copied: {command}"));
                }
                Action::SwitchPanel => self.shows.no_panel ^= true,
                Action::SwitchProfiler => self.shows.profiler ^= true,
                Action::SwitchKeys => self.shows.keys ^= true,
                Action::Quit => self.wants_to_quit = true,
                _ => move_camera(action, session),
            }
        }
    }
}

fn move_camera(action: Action, session: &mut Session) {
    let (Some(model), Some(orbit)) = (session.model_to_fit(), &mut session.orbit) else {
        return;
    };
    let (size, extent) = (session.size, &Extent::of(&model));
    match action {
        Action::Fit => orbit.fit(size, extent),
        Action::LookFrom(view) => orbit.look_from(view, size, extent),
        Action::Turn(drag) => orbit.turn(drag, extent),
        Action::Zoom(factor) => orbit.zoom(factor, orbit.camera.target, extent),
        Action::SwitchProjection => orbit.set_parallel(!orbit.is_parallel(), extent),
        Action::SetUp(up) => {
            orbit.up = up;
            orbit.look_from(NamedView::THREE_QUARTER, size, extent);
        }
        Action::NextUp => {
            let next = DVec3::AXES[(orbit.up.abs().max_position() + 1) % 3];
            move_camera(Action::SetUp(next), session);
        }
        _ => {}
    }
}
