-- A white-line woodcut: each stroke is one push of a gouge, deepest where the light falls.
local gouge = param("gouge", 8, { min = 2, max = 20, help = "Width of the widest cut" })
local block, sheet = param("ink", "#191512"), param("sheet", "#f1e6cf")
paper(block, { tooth = 1 })
lines("ink")

layer("cuts")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:split(any(is.corner(45), its.noise(170):peaks()))
	:sort(-is.outline, -its.length)
	:select(none(is.speck(8)), its.causal_density(4):below(0.2))
	:shade(smooth(2), polygonalize(1.2), thickness(its.light():blur(12):to(0.45, 1) * gouge))
	:shade(when(none(is.silhouette), thicken(0.6)), thicken(its.noise(14):to(0.85, 1.1)))
	:shade(taper(10, 34, 0.05), color(sheet))
	:draw()

-- The ground is cleared round the figure in ever shorter chips.
for ring = 1, 3 do
	layer("clearing")
		:select(is.outline)
		:chain(by.outline)
		:select(its.length:above(1200))
		:shade(smooth(10 * ring), offset(15 * ring + 3))
		:keep(its.noise(130):above(0.16 * ring), its.density(5):below(0.004))
		:select(its.length:above(16), its.causal_density(4):below(0.05))
		:shade(wobble(2, 60), thickness(gouge * 0.6 / ring ^ 0.5), taper(14, 40, 0), color(sheet))
		:draw()
end
