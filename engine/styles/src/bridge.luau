--!strict
-- Hands curves and their points to a style's own functions.
--
-- A curve stays in Rust and is known here by a handle. Its points become plain tables, so a
-- shader's loop never leaves Luau, and any other property is fetched for all of them at once.

type Object = { [any]: any }
type Host = {
	points: (handle: number) -> (buffer, vector?),
	whole: (handle: number, property: any) -> any,
	column: (handle: number, property: any) -> any,
	color: (value: any) -> (vector, number),
	unwritable: (name: any) -> (),
}

local host: Host, its: Object, is: Object, try: (...any) -> (boolean, any) = ...

-- A point in a buffer is nine 32-bit numbers: x, y, left, right, red, green, blue, alpha, and then
-- t on the way here, or its index on the way back: negative if the colour was left out because it
-- is still the whole curve's.
local STRIDE = 36
local ABSENT = {}

-- The rules that methods such as `point:density(8)` stand for, by name and then by argument.
local made: Object = {}

local function method_for(name: string, make: (...any) -> any): (Object, any, any, any) -> any
	local by_first: Object = {}
	local function method(subject: Object, a: any, b: any, c: any): any
		if type(subject) ~= "table" then
			error(`call {name} with a colon, as in point:{name}(...)`, 2)
		end
		local level = by_first
		for i = 1, if c ~= nil then 3 elseif b ~= nil then 2 else 1 do
			local key = if i == 1 then a or ABSENT elseif i == 2 then b or ABSENT else c
			level[key] = level[key] or {}
			level = level[key]
		end
		level[made] = level[made] or make(a, b, c)
		return subject:get(level[made])
	end
	made[name] = method
	return method
end

-- What a name stands for: a method, a built-in rule, or else the name itself for the host to know.
local function resolve(name: any): any
	local known = made[name] or rawget(its, name) or rawget(is, name) or name
	return if type(known) == "function" and not made[name] then method_for(name, known) else known
end

-- A buffer of doubles for a number, which crosses far faster than a list; a list for anything else.
local function column(curve: Object, property: any): any
	local values = curve._columns[property]
	if values == nil then
		values = host.column(curve._handle, property)
		curve._columns[property] = values
	end
	return values
end

local function value_at(values: any, index: number): any
	return if type(values) == "buffer" then buffer.readf64(values, 8 * index - 8) else values[index]
end

local function points_of(curve: Object): { Object }
	local methods: Object = {
		get = function(point: Object, rule: any): any
			return value_at(column(curve, rule), point.index)
		end,
		copy = table.clone,
	}
	local named: Object = {}
	local meta = {
		__index = function(point: Object, name: any): any
			local values = named[name]
			if values then
				return value_at(values, point.index)
			elseif name == "thickness" then
				return point.left + point.right
			end
			local property = methods[name] or resolve(name)
			if type(property) == "function" then
				return property
			end
			named[name] = column(curve, property)
			return value_at(named[name], point.index)
		end,
		__newindex = function(point: Object, name: any, value: any)
			if name ~= "thickness" then
				host.unwritable(name)
			end
			local half = value / 2
			point.left = half
			point.right = half
		end,
	}
	local bytes, one_color = host.points(curve._handle)
	rawset(curve, "_color", one_color)
	local count = buffer.len(bytes) // STRIDE
	local points: { Object } = table.create(count) :: any
	for index = 1, count do
		local at = (index - 1) * STRIDE
		points[index] = setmetatable({
			x = buffer.readf32(bytes, at),
			y = buffer.readf32(bytes, at + 4),
			left = buffer.readf32(bytes, at + 8),
			right = buffer.readf32(bytes, at + 12),
			color = one_color or vector.create(
				buffer.readf32(bytes, at + 16),
				buffer.readf32(bytes, at + 20),
				buffer.readf32(bytes, at + 24)
			),
			alpha = buffer.readf32(bytes, at + 28),
			t = buffer.readf32(bytes, at + 32),
			index = index,
		}, meta) :: any
	end
	return points
end

local function get_whole(curve: Object, rule: any): any
	return host.whole(curve._handle, rule)
end

local Curve = {
	__index = function(curve: Object, name: any): any
		local property = if name == "get" then get_whole else resolve(name)
		if type(property) == "function" then
			return property
		end
		local value = if name == "points" then points_of(curve) else get_whole(curve, property)
		rawset(curve, name, value)
		return value
	end,
	__newindex = function(curve: Object, name: any, value: any)
		if name ~= "points" then
			error(`a stroke's {name} cannot be set: change its points, as in stroke.points[1].{name}`, 2)
		end
		rawset(curve, name, value)
	end,
}

local function curve_of(handle: number): Object
	return setmetatable({ _handle = handle, _columns = {} }, Curve) :: any
end

local function as_number(value: any): number
	if type(value) == "number" then
		return value
	elseif value == nil or type(value) == "boolean" then
		return if value then 1 else 0
	end
	error(`a rule's function must return a number, true or false, not {typeof(value)}`, 0)
end

local function write(points: { Object }, one_color: vector?): buffer
	local bytes = buffer.create(#points * STRIDE)
	local at = 0
	for _, point in ipairs(points) do
		local color, alpha, index = point.color, point.alpha, point.index
		if color == one_color then
			index = -index
		else
			if type(color) ~= "vector" then
				local rgb, opacity = host.color(color)
				color, alpha = rgb, alpha * opacity
			end
			buffer.writef32(bytes, at + 16, color.x)
			buffer.writef32(bytes, at + 20, color.y)
			buffer.writef32(bytes, at + 24, color.z)
		end
		buffer.writef32(bytes, at, point.x)
		buffer.writef32(bytes, at + 4, point.y)
		buffer.writef32(bytes, at + 8, point.left)
		buffer.writef32(bytes, at + 12, point.right)
		buffer.writef32(bytes, at + 28, alpha)
		buffer.writei32(bytes, at + 32, index)
		at += STRIDE
	end
	return bytes
end

-- Checking every point would cost as much as writing it, so faults are looked for only after one.
local function pack(curve: Object, points: any): buffer
	local written, result = try(write, points, rawget(curve, "_color"))
	if written then
		return result
	elseif type(points) ~= "table" then
		error(`a stroke's points must be a list, not {typeof(points)}`, 0)
	end
	for _, point in ipairs(points :: any) do
		if type(point) ~= "table" or type(rawget(point :: any, "index")) ~= "number" then
			error("a stroke's points must be its own, or copies made with point:copy()", 0)
		end
		for _, name in { "x", "y", "left", "right", "alpha" } do
			if type(rawget(point :: any, name)) ~= "number" then
				error("a point's x, y, left, right and alpha must be numbers", 0)
			end
		end
	end
	error(result, 0)
end

local bridge = {}

function bridge.over(rule: (Object) -> any, handle: number): number
	return as_number(rule(curve_of(handle)))
end

function bridge.at_points(rule: (Object) -> any, handle: number): buffer
	local points = points_of(curve_of(handle))
	local values = buffer.create(8 * #points)
	for i, point in points do
		buffer.writef64(values, 8 * (i - 1), as_number(rule(point)))
	end
	return values
end

function bridge.colors(paint: (Object) -> any, handle: number): buffer
	local curve = curve_of(handle)
	local points = points_of(curve)
	for _, point in points do
		point.color = paint(point) or false
		point.alpha = 1
	end
	return pack(curve, points)
end

-- Returns nothing if the shader never looked at the points.
function bridge.shade(shader: (Object) -> (), handle: number): buffer?
	local stroke = curve_of(handle)
	shader(stroke)
	local points = rawget(stroke, "points")
	return if points == nil then nil else pack(stroke, points)
end

function bridge.order(goes_before: (Object, Object) -> any, first: number, count: number): { number }
	local curves: { Object } = table.create(count) :: any
	local order: { number } = table.create(count) :: any
	for i = 1, count do
		curves[i], order[i] = curve_of(first + i - 1), i - 1
	end
	table.sort(order, function(a: number, b: number): boolean
		if a > b then
			return goes_before(curves[a + 1], curves[b + 1]) == true
		end
		return a < b and goes_before(curves[b + 1], curves[a + 1]) ~= true
	end)
	return order
end

function bridge.choose(rule: (Object, { Object }) -> any, first: number, turns: { number }, meets: { boolean }): number?
	local ways: { Object } = table.create(#turns) :: any
	for i, turn in turns do
		ways[i] = rawset(rawset(curve_of(first + i), "angle", turn), "meets", meets[i])
	end
	local chosen = rule(curve_of(first), table.clone(ways))
	local index: number? = table.find(ways, chosen :: Object)
	if chosen and not index then
		error("a chaining function must return one of its candidates, or nil", 0)
	end
	return if index then index - 1 else nil
end

return bridge
