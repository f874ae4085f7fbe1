-- Anisotropic diffusion: roughness melts away and corners stay sharp.
local rounds = param("rounds", 120, { min = 0, max = 600, help = "How long the lines diffuse" })
local edge = param("edge", 12, { min = 0, max = 30, help = "Bends tighter than this radius stay" })
paper("#fbfaf7")
lines("ink")

-- Lines thin where they crowd, so that fine detail does not clot.
local room = its.density(6):from(0.12, 0.36):to(1, 0.5)

layer("inner lines")
	:select(is.visible, none(is.outline))
	:chain()
	:keep(is.important)
	:reject(is.speck(14))
	:shade(smooth(2, 30), diffuse(rounds / 2, edge), thickness(2 * room), taper(12, 12, 0.4))
	:shade(color("#2b5d74"))
	:draw()

layer("outline")
	:select(is.outline)
	:chain(by.outline)
	:shade(smooth(2, 30), diffuse(rounds, edge), thickness(4.5 * room), color("#10303f"))
	:draw()
