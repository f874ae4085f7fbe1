-- Embroidery on indigo cloth: a running stitch within, and a corded outline.
local thread, cord = param("thread", "#f3ead7"), param("cord", "#e8a04c")
local length = param("length", 9, { min = 3, max = 30, help = "Length of a stitch" })
paper("#1f2f52", { tooth = 1 })
lines("ink")

-- A stitch is straight, whatever the line does, and never quite in line.
local sewn = when(true, guide(0), transform({ rotate = its.random():to(-6, 6) }), taper(4, 4, 0.55))

layer("cord")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(2, 50), dashes(5, 0.5), guide(0), transform({ rotate = 38, scale = 2.3 }))
	:shade(thickness(3.4), taper(5, 5, 0.4), color(ramp(its.t, paint(cord):darken(0.25), cord, cord)))
	:shade(pen(1))
	:draw()

layer("running stitch")
	:select(is.visible, none(is.outline))
	:chain()
	:split(is.corner(55))
	:sort(-is.silhouette, -its.length)
	:select(its.length:above(1.6 * length), its.causal_density(4):below(0.06))
	:shade(smooth(3), dashes(length, 0.6 * length), thickness(2.8), color(thread), sewn)
	:shade(pen(2))
	:draw()
