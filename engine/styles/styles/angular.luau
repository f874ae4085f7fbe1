-- Straight strokes only, crossing at their ends, as a sculptor blocks in a form.
local coarseness = param("coarseness", 7, { min = 1, max = 30, help = "How far a stroke may cut a curve" })
paper("#f6f1e7", { tooth = 0.3 })
lines("ink")

local function blocking(name: string, tolerance: number): Layer
	return layer(name)
		:select(is.visible)
		:chain()
		:keep(is.important)
		:select(its.length:above(2.5 * tolerance))
		:shade(polygonalize(tolerance))
		:split(is.corner(6))
		:select(its.length:above(tolerance))
		:sort(-its.length)
		:select(its.causal_density(3):below(0.2))
		:shade(guide(0), stretch(its.length:from(0, 150):to(0.3, 2.4) * tolerance))
end

blocking("planes", 2.6 * coarseness):shade(thickness(1.3), taper(50), color("#c4552d"), alpha(0.7)):shade(pen(2)):draw()

blocking("edges", coarseness)
	:shade(thickness(1.7), when(is.silhouette, thickness(its.light():mean():to(5.5, 2.4))))
	:shade(taper(its.length / 4, its.length / 2, 0.2), color("#1c1b22"))
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()
