-- A copperplate engraving: swelling lines, with the shade and the cast shadows ruled in.
local shading = param("shading", 70, { min = 0, max = 200, help = "Length of the hatching" })
local ink = param("ink", "#1d1710")
paper("#f4ecd9", { tooth = 0.25 })
lines("ink")
more_detail(0.15)

local shadow = its.light():blur(14):from(0.6, 0.15)

local function ruled(name: string, edges: Rule, length: Rule, angle: number)
	layer(name)
		:select(is.visible, is.contour, edges)
		:chain()
		:sort(-its.length)
		:select(its.length:above(16))
		:shade(hatch(length * its.noise(12):to(0.8, 1) * shading, 4.5, angle))
		:shade(thickness(its.t:to(1.7, 0.9, 0.1)), color(ink))
		:draw()
end

ruled("shade", is.contour, shadow, 35)
ruled("deep shade", is.contour, shadow:from(0.5, 1) * 0.4, -40)
-- What stands clear of the surface behind it throws a shadow there.
ruled("cast shadow", none(is.outline), -shadow * its.relief:from(0, 0.12) * 0.6, 35)

layer("lines")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:reject(is.speck(5))
	:shade(smooth(1.5, 40), thickness(shadow:to(1.4, 2)), when(is.silhouette, thicken(1.45)))
	:shade(when(none(is.outline), taper(14, 14, 0.2)), color(ink))
	:draw()
