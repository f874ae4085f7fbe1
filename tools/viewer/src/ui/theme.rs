//! Warm greys, like the paper beside them, and one accent.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Shadow, Stroke, TextStyle, Theme, vec2};

pub const INK: Color32 = Color32::from_rgb(0x1c, 0x1a, 0x17);
pub const FADED: Color32 = Color32::from_rgb(0x62, 0x5c, 0x53);
pub const PANEL: Color32 = Color32::from_rgb(0xf6, 0xf4, 0xef);
pub const WELL: Color32 = Color32::from_rgb(0xe9, 0xe5, 0xdc);
pub const RULE: Color32 = Color32::from_rgb(0xd9, 0xd4, 0xc8);
pub const ACCENT: Color32 = Color32::from_rgb(0x24, 0x52, 0x7a);
pub const ACCENT_TINT: Color32 = Color32::from_rgb(0xd7, 0xe4, 0xef);
pub const ALARM: Color32 = Color32::from_rgb(0xa6, 0x2a, 0x1a);
pub const ALARM_TINT: Color32 = Color32::from_rgb(0xfd, 0xf0, 0xec);
pub const CORNER: CornerRadius = CornerRadius::same(6);
const SHADOW: Shadow = Shadow {
    offset: [0, 3],
    blur: 14,
    spread: 0,
    color: Color32::from_black_alpha(30),
};

pub fn apply(context: &egui::Context) {
    context.set_theme(Theme::Light);
    context.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Body, FontId::proportional(14.0)),
            (TextStyle::Button, FontId::proportional(13.5)),
            (TextStyle::Heading, FontId::proportional(19.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]
        .into();
        // An animation is frames that show nothing new.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;

        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(6.0, 6.0);
        spacing.button_padding = vec2(10.0, 4.0);
        spacing.interact_size.y = 20.0;
        spacing.scroll.fade.strength = 0.0;
        spacing.tooltip_width = 280.0;

        let visuals = &mut style.visuals;
        visuals.weak_text_color = Some(FADED);
        (visuals.panel_fill, visuals.window_fill) = (PANEL, Color32::WHITE);
        (visuals.window_shadow, visuals.popup_shadow) = (SHADOW, SHADOW);
        (visuals.window_corner_radius, visuals.menu_corner_radius) = (CORNER, CORNER);
        visuals.window_stroke = Stroke::new(1.0, RULE);
        visuals.selection.bg_fill = ACCENT_TINT;
        visuals.selection.stroke = Stroke::new(1.0, ACCENT);
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        for (widget, fill, edge) in [
            (&mut widgets.noninteractive, PANEL, RULE),
            (&mut widgets.inactive, Color32::WHITE, RULE),
            (&mut widgets.hovered, Color32::WHITE, FADED),
            (&mut widgets.active, WELL, ACCENT),
            (&mut widgets.open, Color32::WHITE, ACCENT),
        ] {
            (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
            (widget.bg_stroke, widget.fg_stroke) = (Stroke::new(1.0, edge), Stroke::new(1.2, INK));
            (widget.corner_radius, widget.expansion) = (CORNER, 0.0);
        }
    });
}

/// For whatever floats over the picture.
pub fn card() -> Frame {
    Frame::new()
        .fill(Color32::WHITE)
        .stroke(Stroke::new(1.0, RULE))
        .corner_radius(8)
        .shadow(SHADOW)
        .inner_margin(Margin::symmetric(16, 12))
}
