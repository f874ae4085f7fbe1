-- Pen and wash: warm and cool glazes of watercolour, laid by the light under a fine pen line.
local warm, cool = param("warm", "#eaa440"), param("cool", "#3f6fa8")
local size = param("size", 26, { min = 4, max = 80, help = "Width of the brush" })
paper("#fbf7ec", { tooth = 0.9 })
lighting({ softness = size / 7, ground = param("ground", true, { help = "Cast a shadow on the ground" }) })
lines("ink")

-- A pigment is laid in coats, by where the tone lies between `from` and `to`. Each coat dries with
-- an edge of its own. The warm thins out again in the shade, or the cool would turn to mud on it.
local function glaze(pigment: string, from: number, to: number, strengths: { number })
	local channel = 100 * from
	local edge = its.noise(2.5 * size, channel):to(-0.08, 0.08) + its.noise(0.45 * size, channel):to(-0.025, 0.025)
	local depth = (its.tone + edge + (if pigment == cool then 0.1 else -2) * is.ground):from(from, to)
	local coats = {}
	for i, strength in strengths do
		coats[i] = paint(pigment):dilute(strength)
	end
	local coat = (1 + depth * #coats):at_most(#coats + 0.5)
	fill(palette(coat, table.unpack(coats)), { where = depth:above(0), bands = coat })
end

glaze(warm, 0.14, 0.9, { 0.16, 0.32, 0.48, 0.58, 0.42, 0.2 })
glaze("#c0503c", 0.44, 0.8, { 0.12, 0.24, 0.17 })
glaze(cool, 0.57, 1, { 0.2, 0.38, 0.55, 0.72 })

layer("pen")
	:select(is.visible)
	:chain()
	:keep(is.important)
	:reject(is.speck())
	:shade(smooth(2, 45), wobble(0.7, 45, 2), thickness(its.noise(60):to(0.7, 1.3) * its.tone:blur():to(0.9, 1.6)))
	:shade(when(is.silhouette, thicken(1.35)), taper(8, 8, 0.4), color("#2e2420"), alpha(0.9))
	:shade(pen(rule(is.silhouette):to(2, 1)))
	:draw()
