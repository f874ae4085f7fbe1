-- A designer's sketch: swipes of marker along the form, under fineliner strokes that overshoot.
local accent = param("accent", "#ff8a2b")
local speed = param("speed", 1, { min = 0, max = 3, help = "How far strokes overshoot" })
lighting({ softness = 5, cavities = 0.5, ground = param("ground", false, { help = "Cast a shadow on the ground" }) })
lines("ink")

-- Flat coats carry the colour, and leave the paper bare for the highlights.
fill(paint(accent):dilute(0.45), { where = all(none(is.ground), its.tone:above(0.17)) })
fill(paint(accent):dilute(0.7), { where = all(none(is.ground), its.tone:above(0.42)) })
fill(paint(accent):darken(0.45):dilute(0.55), { where = all(none(is.ground), its.tone:above(0.72)) })
fill("#23252c70", { where = any(its.tone:above(0.9), all(is.ground, its.tone:above(0.3))) })

-- The streaks that a chisel tip leaves where one swipe laps the next.
local function swipes(name: string, tone: Rule, tint: Color, width: number)
	layer(name)
		:hatch({ angle = 80, spacing = 1.25 * width, tone = tone, gap = 0.3 * width, ragged = 1 })
		:select(its.length:above(2.5 * width))
		:shade(smooth(8), thickness(its.random():to(0.5, 1) * width), taper(0, its.length / 2, 0.35))
		:shade(color(tint), alpha(its.t:to(0.24, 0.08)), cap("butt"), medium("wet"), pen(0))
		:draw()
end

swipes("light swipes", none(is.ground) * its.tone:from(0.16, 0.4), accent, 17)
swipes("dark swipes", its.tone:from(0.5, 0.75), "#6b5a58", 12)

layer("fineliner")
	:select(is.visible)
	:chain({ passes = 2 })
	:keep(is.important)
	:split(any(is.corner(35), its.noise(520):peaks()))
	:select(its.length:above(its.pass:from(1, 2):to(7, 70)))
	:shade(bezier(1.2), stretch(its.length:from(20, 260):to(0, 30) * its.random():to(0.2, 1) * speed))
	:shade(wobble(0.9 * its.pass - 0.7, 300), thickness(1.7 / its.pass), taper(16, 30, 0.15))
	:shade(color("#16181d"), alpha(0.9), pen(2))
	:draw()

layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(1.5, 35), thickness(its.light():blur(24):to(4.4, 1), 1), color("#16181d"), pen(1))
	:draw()
