-- Technical illustration: a heavy outline and light inner lines, in even pens.
local weight = param("weight", 2.5, { min = 0.2, max = 10, help = "Width of the outline" })
local light = param("light", 1.25, { min = 0.1, max = 6, help = "Width of the lines inside it" })
local cut_weight = param("cut", 1.4, { min = 1, max = 3, help = "How many times heavier a section's edge is" })
local fillets = param("fillets", true, { help = "Show where fillets begin, in pictorial views" })

-- Without them a rounded pocket has no floor. Plans and elevations leave them out, by convention.
if fillets then
	pictorial_lines("tangent")
end

-- An edge with air behind it is heavy; one with both its faces in sight is light.
local heavy = any(is.outline, all(is.silhouette, its.relief:above(0.012)))
-- Where a section has cut, an edge is hatching too. It is the heaviest line, as a wall is in a plan.
local cut = all(is.hatch, any(is.crease, is.border))

layer("inner lines")
	:select(is.visible, none(heavy, cut))
	:chain()
	:shade(thickness(light), when(is.hatch, thicken(0.72)), when(is.tangent_edge, thicken(0.56)))
	:draw()

layer("outline"):select(is.visible, heavy, none(cut)):chain():shade(thickness(weight)):draw()

layer("cut"):select(is.visible, cut):chain():shade(thickness(weight * cut_weight)):draw()
