-- A cyanotype: white lines on blue, with construction lines and dashed hidden edges.
local hidden = param("hidden", true, { help = "Show hidden edges" })
paper(param("paper", "#17457f"), { tooth = 0.8 })
lines("ink")

layer("construction")
	:select(is.visible, any(is.silhouette, is.crease))
	:chain()
	:split(is.corner(25))
	:select(its.length:above(90), its.turn(30):max():below(4))
	:sort(-its.length)
	:shade(guide(), stretch(70), thickness(0.8), color("#cfe6ff"), alpha(its.tip(70):to(0, 0.45)))
	:select(its.causal_density(14):below(0.004))
	:draw()

layer("frame")
	:select(is.outline)
	:chain(by.outline)
	:select(its.length:above(1200))
	:shade(square(40), thickness(0.8), color("#cfe6ff"), alpha(0.4), dashes(26, 5, 3, 5))
	:draw()

layer("inner lines")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(its.kept)
	:select(its.length:above(4))
	:shade(smooth(1.5, 30), thickness(1.4), color("#e6f2ff"), alpha(0.92), grain(0.25))
	:draw()

layer("outline"):select(is.outline):chain(by.outline):shade(thickness(3), color("#f5faff"), grain(0.2)):draw()

if hidden then
	layer("hidden")
		:select(its.invisibility:between(1, 2))
		:chain()
		:sort(-its.length)
		:select(its.length:above(30), its.causal_density(5):below(0.02))
		:shade(smooth(2, 30), thickness(0.9), color("#cfe6ff"), alpha(0.55), dashes(7, 5))
		:draw()
end
