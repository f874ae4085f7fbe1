-- A Renaissance study on toned paper: red chalk shading, sepia ink, and white for the highlights.
local chalk, sepia = param("chalk", "#a5532f"), param("sepia", "#40260f")
local fading = param("fading", 0.55, { min = 0, max = 1, help = "How much the foot of the drawing fades" })
paper("#dcc7a0", { tooth = 0.7 })
lighting({ softness = 3, cavities = 0.7 })
lines("ink")

local finish = its.down:from(0.55, 1):ease():to(1, 1 - fading)
local in_chalk = when(true, color(chalk), texture("pencil"), grain(0.45), medium("wet"))

-- The chalk is rubbed in first, in thin coats.
local coat = (its.tone * finish + its.noise(14):to(-0.04, 0.04)):from(0.22, 0.9):to(1, 4.99)
local rubbed = paint(chalk)
fill(palette(coat, rubbed:dilute(0), rubbed:dilute(0.11), rubbed:dilute(0.21), rubbed:dilute(0.3)), { bands = coat })

layer("first thoughts")
	:select(is.visible, is.silhouette)
	:chain(by.sketchy(2))
	:select(its.length:above(60))
	:shade(smooth(6, 50), stretch(its.random():to(0, 14)), wobble(2.2, 160), thickness(2), taper())
	:shade(alpha(0.42), in_chalk, pen(0))
	:draw()

-- Long slanting strokes from the upper left, as a left hand lays them.
local shade = its.tone:from(0.26, 0.75) * finish
layer("chalk")
	:hatch({ follow = "page", angle = -52, spacing = 3.6, tone = shade, gap = false, ragged = 1 })
	:select(its.length:above(8))
	:shade(wobble(0.5, 50), thickness(1.9), taper(10, 14, 0.3))
	:shade(alpha(shade:to(0.5, 0.9) * its.random():to(0.75, 1)), in_chalk, pen(2))
	:draw()

-- The pen goes round the form where the shade is deepest, and white where the light is strongest.
local deep = its.tone:from(0.66, 0.95) * finish
layer("pen shading")
	:hatch({ angle = 10, spacing = 4.2, tone = deep, ragged = 1 })
	:select(its.length:above(7))
	:shade(smooth(2), thickness(deep:to(0.7, 1.4)), taper(8, 8, 0.2), color(sepia), alpha(0.8), pen(2))
	:draw()

local lit = its.tone:from(0.27, 0.12) * finish
layer("white")
	:hatch({ angle = 10, spacing = 3.6, tone = lit, gap = false, ragged = 1 })
	:select(its.length:above(7))
	:shade(smooth(2), thickness(lit:to(1, 2)), taper(9, 9, 0.2), color("#fffaf0"), alpha(0.85))
	:shade(grain(0.35), pen(0))
	:draw()

layer("ink")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:reject(is.speck())
	:shade(smooth(2, 45), wobble(0.4, 40), thickness(its.tone:blur(10):to(1.1, 2.9) * its.noise(70):to(0.8, 1.15)))
	:shade(when(none(is.silhouette), thicken(0.7)), taper(10, 16, 0.25))
	:shade(color(sepia), alpha(0.95 * finish), medium("wet"), pen(1))
	:draw()
