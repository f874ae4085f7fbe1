-- Neon tubes in the dark: a wide glow, a coloured tube and a white-hot core.
local left, right = param("left", "#ff2d95"), param("right", "#19d3ff")
local glow = param("glow", 36, { min = 0, max = 90, help = "Width of the glow" })
paper("#0b0916")
lines("ink")

local gas = ramp((its.across + 0.3 * its.down):from(0.25, 1.05), left, "#9a5cff", right)

local function tubes(name: string): Layer
	return layer(name)
		:select(is.visible)
		:chain()
		:keep(is.important)
		:reject(is.speck(14))
		:shade(smooth(3, 70), thickness(0.55), when(is.silhouette, thickness(1)))
end

tubes("glow"):shade(thicken(glow), color(gas), alpha(0.32), texture("soft")):shade(pen(0)):draw()
tubes("tube"):shade(thicken(8), color(gas), alpha(0.9), texture("soft")):shade(pen(rule(is.silhouette):to(2, 1))):draw()
tubes("core"):shade(thicken(1.8), color(gas:lighten(0.75))):shade(pen(0)):draw()
