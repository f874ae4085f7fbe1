-- Embroidery on indigo cloth: a running stitch within, and a corded outline.
local thread, cord = param("thread", "#f3ead7"), param("cord", "#e8a04c")
local length = param("length", 9, { min = 3, max = 30, help = "Length of a stitch" })
paper("#1f2f52", { tooth = 1 })
lines("ink")

-- A stitch is straight, whatever the line does, and never quite in line.
local sewn = when(true, guide(0), transform({ rotate = its.noise(12):to(-9, 9) }), taper(4, 4, 0.55))

layer("cord")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(2, 50), stitches(5, 0.5), guide(0), transform({ rotate = 38, scale = 2.3 }))
	:shade(thickness(3.4), taper(5, 5, 0.4), color(ramp(its.t, paint(cord):darken(0.25), cord, cord)))
	:shade(pen(1))
	:draw()

-- The thread thins as a line gets short, faint or near to the cord, so that in motion it does not pop.
local weight = its.length:from(length, 3 * length) * its.firmness ^ 1.5 * its.causal_density(5):from(0.2, 0.04)

layer("running stitch")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:shade(smooth(3), thickness(2.8 * weight))
	:sync()
	:shade(stitches(length, 0.6 * length))
	:select(its.thickness:above(0.3))
	:shade(color(thread), sewn, pen(2))
	:draw()
