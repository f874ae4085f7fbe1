-- A cyanotype: white lines on blue, with construction lines and dashed hidden edges.
local hidden = param("hidden", true, { help = "Show hidden edges" })
paper(param("paper", "#17457f"), { tooth = 0.8 })
lines("ink")

layer("construction")
	:select(is.visible, any(is.silhouette, is.crease))
	:chain()
	:split(is.corner(25))
	:select(its.length:above(80), its.turn(30):max():below(9), (its.curvature * its.length):abs():below(0.1))
	:sort(-its.length)
	:shade(guide(), stretch(110), thickness(1), color("#cfe6ff"), alpha(its.tip(110):to(0, 0.55)))
	:select(its.causal_density(14):below(0.004))
	:draw()

layer("inner lines")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:select(its.length:above(4))
	:shade(smooth(1.5, 30), thickness(1.9), color("#e6f2ff"), alpha(0.92), grain(0.25))
	:draw()

layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:shade(thickness(3.5), color("#f5faff"), grain(0.2))
	:draw()

if hidden then
	layer("hidden")
		:select(its.invisibility:between(1, 2))
		:chain()
		:sort(-its.length)
		:select(its.length:above(30), its.causal_density(5):below(0.02))
		:shade(smooth(2, 30), thickness(1.3), color("#cfe6ff"), alpha(0.65), dashes(7, 5))
		:draw()
end
