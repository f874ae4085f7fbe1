-- Every line, seen through the model: the more surfaces in front, the fainter.
local falloff = param("falloff", 0.8, { min = 0.2, max = 1, help = "What each surface lets through" })
paper("#06121c")
lines("ink")

layer("hidden")
	:select(is.hidden)
	:chain()
	:select(its.length:above(5))
	:shade(smooth(1.5, 30), thickness(1.3), color("#56bdf0"), alpha(falloff ^ its.invisibility))
	:draw()

layer("bloom")
	:select(is.visible, is.silhouette)
	:chain()
	:shade(thickness(14), taper(), color("#4fb4e8"), alpha(0.25), texture("soft"))
	:draw()

layer("visible")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:shade(smooth(1.5, 30), thickness(1.5), when(is.silhouette, thickness(2.3)), color("#dff4ff"))
	:draw()
