-- Japanese brush: a loaded brush for the great lines, and a fine one for the rest.
local size = param("size", 15, { min = 3, max = 40, help = "Width of the large brush" })
local ink = param("ink", "#17130f")
paper("#f5efe0", { tooth = 0.35 })
lines("ink")

-- The brush is pressed and lifted by place, not by stroke, so that its strokes hold still in motion.
local place = 2.6 * its.across + 3.3 * its.down + 0.35 * its.noise(900)
local pressed = (place % 1):to(0.12, 1.05, 1.1, 0.95, 0.7, 0.4, 0.12):blur(8)
local loaded = size * pressed * its.noise(170):to(0.65, 1.15) * its.turn(12):blur(10):from(75, 25):to(0.4, 1)
local wet = when(true, color(ink), texture("dry-brush"), medium("wet"), pen(1))

layer("large brush")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(5), thickness(loaded))
	:split(all((-pressed):peaks(), pressed:below(0.4)))
	:shade(wet)
	:draw()

-- Within the outline, a line is as heavy as the step behind it is deep.
local deep = its.relief:from(0.04, 0.16):blur(16) * its.length:from(6, 40)

layer("large brush within")
	:select(is.visible, is.silhouette, none(is.outline))
	:chain()
	:shade(smooth(5), thickness(0.6 * loaded * deep), taper(12, 12, 0.4))
	:keep(its.thickness:above(0.06 * size))
	:shade(wet)
	:draw()

-- It keeps clear of the ink that is already there.
local room = its.causal_density(1.5):from(0.6, 0.3):blur(5)

layer("fine brush")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:shade(smooth(3), thickness(its.noise(90):to(0.15, 0.3) * size * its.firmness ^ 1.5), taper(16, 16, 0.2))
	:shade(thicken(room * its.length:from(4, 16)))
	:keep(its.thickness:above(0.01 * size))
	:shade(color(ink), alpha(its.noise(200):to(0.7, 0.95)), medium("wet"), pen(2))
	:draw()
