//! The event loop. Input is gathered, then handled at once; and only if that changes anything
//! on screen is a frame drawn.

use std::sync::Arc;
use std::time::{Duration, Instant};

use drypoint_gpu::GpuError;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowId};

use crate::screen::Screen;
use crate::session::Session;
use crate::ui::{Interface, PANEL_WIDTH, Shows};
use crate::updates::{Message, Problem};
use crate::{Error, Result};

const USUAL_SIZE: LogicalSize<f64> = LogicalSize::new(1360.0, 860.0);
const LEAST_SIZE: LogicalSize<f64> = LogicalSize::new(480.0, 320.0);
/// A device that is lost again within this time is given up.
const LOSSES_APART: Duration = Duration::from_secs(10);
/// A window that takes no frame is offered one again after this.
const TRY_AGAIN: Duration = Duration::from_millis(50);

pub struct App {
    pub session: Session,
    pub outcome: Result<()>,
    open: Option<Open>,
    last_loss: Option<Instant>,
}

struct Open {
    screen: Screen,
    interface: Interface,
    window: Arc<Window>,
    /// When to update next.
    due: Option<Instant>,
    /// The oldest input that no frame has answered.
    input: Option<Instant>,
    /// No frame begins before this, since the display could not show it.
    next_frame: Instant,
    /// The window's contents must be presented again, though nothing in them has changed.
    is_damaged: bool,
    /// The window did not take the last frame.
    was_refused: bool,
    is_hidden: bool,
}

impl App {
    pub fn new(session: Session) -> Self {
        Self {
            session,
            outcome: Ok(()),
            open: None,
            last_loss: None,
        }
    }

    fn make_window(&self, events: &ActiveEventLoop) -> Result<Arc<Window>> {
        let monitor = events
            .primary_monitor()
            .or(events.available_monitors().next());
        let scale = monitor
            .as_ref()
            .map_or(1.0, |monitor| monitor.scale_factor());
        let size: Size = match (self.session.options.size, monitor) {
            (Some(picture), _) => {
                let panel = (f64::from(PANEL_WIDTH) * scale).round() as u32;
                PhysicalSize::new(picture.0.x + panel, picture.0.y).into()
            }
            (None, Some(monitor)) => {
                let room = monitor.size().to_logical::<f64>(scale);
                let (width, height) = (USUAL_SIZE.width, USUAL_SIZE.height);
                LogicalSize::new(width.min(0.9 * room.width), height.min(0.85 * room.height)).into()
            }
            (None, None) => USUAL_SIZE.into(),
        };
        let attributes = Window::default_attributes()
            .with_title("drypoint")
            .with_inner_size(size)
            .with_min_inner_size(LEAST_SIZE);
        Ok(Arc::new(events.create_window(attributes)?))
    }

    fn start(&mut self, window: Arc<Window>, shows: Shows) -> Result<()> {
        let mut open = Open {
            screen: Screen::new(
                &window,
                &self.session.options,
                self.session.studio.engine().device(),
            )?,
            interface: Interface::new(&window, shows),
            window,
            due: None,
            input: None,
            next_frame: Instant::now(),
            is_damaged: true,
            was_refused: false,
            is_hidden: false,
        };
        open.update(&mut self.session);
        self.open = Some(open);
        Ok(())
    }

    /// A lost device is opened anew, and the model uploaded again.
    fn recover(&mut self, error: GpuError) -> Result<()> {
        let earlier = self.last_loss.replace(Instant::now());
        let is_hopeless = earlier.is_some_and(|time| time.elapsed() < LOSSES_APART);
        let is_passing = matches!(error, GpuError::DeviceLost | GpuError::OutOfMemory);
        let kept = (self.open.take()).map(|open| (open.window.clone(), open.interface.shows));
        let Some((window, shows)) = kept.filter(|_| is_passing && !is_hopeless) else {
            return Err(error.into());
        };
        self.session.pending.model = None;
        // It holds on to the lost device.
        self.session.exact.stop();
        self.session.preparer.start_over();
        self.session.problems.remove(&Problem::Device);
        self.session.say(format!("Started afresh: {error}"));
        self.start(window, shows)
    }

    fn paint(&mut self, events: &ActiveEventLoop) {
        if let Some(open) = &mut self.open {
            let result = (open.paint(&mut self.session)).or_else(|error| self.recover(error));
            self.end_on_failure(result, events);
        }
    }

    fn end_on_failure(&mut self, result: Result<()>, events: &ActiveEventLoop) {
        if result.is_err() {
            self.outcome = result;
            events.exit();
        }
    }
}

impl Open {
    fn update_at(&mut self, time: Instant) {
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }

    fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= Instant::now())
    }

    fn size(&self) -> Option<[u32; 2]> {
        let size: [u32; 2] = self.window.inner_size().into();
        Some(size).filter(|size| !size.contains(&0) && !self.is_hidden)
    }

    fn update(&mut self, session: &mut Session) {
        self.due = None;
        if self.size().is_none() {
            return;
        }
        let interface = self.interface.update(&self.window, session);
        let work = session.advance(&self.screen.gpu);
        interface
            .into_iter()
            .chain(work)
            .for_each(|time| self.update_at(time));
        self.screen.set_profiling(self.interface.shows.profiler);
        if self.is_damaged || self.interface.has_changed() || self.screen.is_behind(session) {
            self.window.request_redraw();
        } else {
            self.input = None;
        }
    }

    fn paint(&mut self, session: &mut Session) -> drypoint_gpu::Result<()> {
        if self.is_due() {
            self.update(session);
        }
        let Some(size) = self.size() else {
            return Ok(());
        };
        let monitor = self.window.current_monitor();
        let millihertz = monitor.and_then(|monitor| monitor.refresh_rate_millihertz());
        let start = Instant::now();
        let is_new_picture = self.screen.is_behind(session);
        let overlay = self.interface.overlay();
        self.is_damaged = !self.screen.paint(session, size, overlay, &self.window)?;
        self.was_refused = self.is_damaged;
        self.next_frame = match self.is_damaged {
            true => start + TRY_AGAIN,
            false => start + Duration::from_secs(1000) / millihertz.unwrap_or(0).max(60_000),
        };
        if let Some(input) = self.input.take().filter(|_| is_new_picture) {
            session.stats.input_to_present = Some(input.elapsed());
        }
        // The frame has figures and perhaps a problem to show.
        if is_new_picture || self.is_damaged {
            self.update_at(self.next_frame);
        }
        self.screen.make_ready(size)
    }
}

impl ApplicationHandler<Message> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let result = self
                .make_window(events)
                .and_then(|window| self.start(window, Shows::default()));
            self.end_on_failure(result, events);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, message: Message) {
        if let Some(update) = message.open() {
            self.session.handle(update);
            if let Some(open) = &mut self.open {
                // The next step begins now, even while the window is minimised.
                self.session.advance(&open.screen.gpu);
                open.update_at(Instant::now());
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else {
            return;
        };
        match &event {
            WindowEvent::RedrawRequested => return self.paint(events),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::DroppedFile(path) => self.session.open_dropped(path),
            WindowEvent::Resized(_) => open.is_damaged = true,
            WindowEvent::Occluded(is_hidden) => {
                (open.is_hidden, open.is_damaged) = (*is_hidden, true)
            }
            _ => {}
        }
        if open.interface.handle(&open.window, &event) {
            open.input.get_or_insert_with(Instant::now);
            open.update_at(Instant::now());
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        // Wayland asks for no redraw until it has shown the frame that was announced.
        let is_to_retry = |open: &Open| open.was_refused && open.next_frame <= Instant::now();
        if self.open.as_ref().is_some_and(is_to_retry) {
            self.paint(events);
        }
        let Some(open) = &mut self.open else {
            return;
        };
        if open.is_due() && open.next_frame <= Instant::now() {
            open.update(&mut self.session);
        }
        if open.interface.wants_to_quit {
            events.exit();
        }
        // An update since the refusal has cleared `due`, and the redraw that it asked for may never come.
        let retry = (open.was_refused && open.size().is_some()).then_some(open.next_frame);
        let wake = retry.or(open.due.map(|due| due.max(open.next_frame)));
        events.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before the connection to the display.
        self.open = None;
    }
}

impl From<winit::error::OsError> for Error {
    fn from(error: winit::error::OsError) -> Self {
        Self::Display(error.to_string())
    }
}
