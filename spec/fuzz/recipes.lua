-- What makes a right call of each function: for each argument, the name of a maker in values.lua.
-- `{key=maker key}` is a table with some of those keys, of which one ending in `!` is always
-- there, and `?` marks an argument that may be left out. Methods start after `self`. A function
-- that is not listed gets guesses.
local values = require "spec.fuzz.values"

local ROUTE = "queue after=events"
local MOVE = "?{rect origin=corner size " .. ROUTE .. "}"
local BUILD = "?{options defines includes headers types=struct name context}"
local NEW = "type contents ?{access init=flag context " .. ROUTE .. "}"

local written = {
  ["cl.buffer cl.svm"] = NEW,
  ["cl.host"] = "type contents ?{context init=flag}",
  ["cl.image"] = "{size! layers=few order type=channel data access init=flag context queue}",
  ["cl.sampler"] = "?{normalized_coords=flag addressing_mode filter_mode context}",
  ["cl.pipe"] = "type few ?{context}",
  ["cl.struct"] = "name members",
  ["cl.sizeof buffer:view host:view"] = "type",
  ["cl.device cl.devices"] = "?selector",
  ["cl.context"] = "?device ?{profiling=flag}",
  ["cl.queue"] = "?{context device out_of_order=flag profiling=flag}",
  ["cl.with"] = "state callback",
  ["cl.use"] = "state",
  ["cl.profile event:on_complete"] = "callback",
  ["cl.wait"] = "events",
  ["cl.marker cl.barrier queue:marker queue:barrier bound:call"] = "?events",
  ["cl.user_event"] = "?{context}",
  ["cl.migrate"] = "memories ?{to=side discard=flag " .. ROUTE .. "}",
  ["cl.program cl.compile"] = "source " .. BUILD,
  ["cl.program_file"] = "source_path " .. BUILD,
  ["cl.link"] = "units ?{library=flag name}",
  ["cl.load_program"] = "binary ?{context}",
  ["cl.program_il"] = "spirv",
  ["device:partition"] = "{equally=few counts=size}",
  ["device:has_extension"] = "extension",
  ["context:image_formats"] = "?{mem_type access}",
  ["queue:set"] = "{out_of_order=flag profiling=flag}",
  ["kernel:info program:info"] = "?device",
  ["kernels:__index"] = "kernel_name",
  ["buffer:sub host:sub"] = "position ?position",
  ["buffer:map"] = "?access ?{" .. ROUTE .. "}",
  ["buffer:read buffer:read_string image:read image:read_string"] = MOVE,
  ["buffer:read_into image:read_into"] = "target " .. MOVE,
  ["buffer:enqueue_read image:enqueue_read"] = "?host " .. MOVE,
  ["buffer:write buffer:enqueue_write image:write image:enqueue_write"] = "data " .. MOVE,
  ["buffer:fill buffer:enqueue_fill image:fill image:enqueue_fill"] = "item " .. MOVE,
  ["buffer:copy_to buffer:enqueue_copy_to image:copy_to image:enqueue_copy_to"] = "memory " .. MOVE,
  ["host:write"] = "data",
  ["host:fill"] = "item",
  ["host:__index"] = "position",
  ["host:__newindex"] = "position item",
  ["element:__index"] = "field",
  ["element:__newindex"] = "field few",
  ["report:save_trace"] = "trace_path",

  ["gl.context"] = "?device",
  ["gl.is_shared"] = "?context",
  ["gl.buffer"] = "type few ?{access context}",
  ["gl.texture"] = "few ?{level=count access context}",
  ["gl.acquire gl.release"] = "loans ?{" .. ROUTE .. "}",

  ["array.new"] = "dtype nested ?new_shape ?{context}",
  ["array.zeros array.ones"] = "dtype shape ?{context}",
  ["array.full"] = "dtype shape value",
  ["array.range"] = "dtype number number ?few",
  ["array.linspace"] = "dtype number number count",
  ["array.wrap"] = "buffer ?new_shape",
  ["array.uniform array.normal"] = "real shape",
  ["array.integers"] = "dtype shape few number",
  ["array.seed"] = "number",
  ["array.map"] = "dtype expression named ?{preamble=source}",
  ["array.concat"] = "arrays ?axis",
  ["array.load array:save"] = "path",
  ["array:get"] = "position ?position",
  ["array:set"] = "position number ?number",
  ["array:assign"] = "value",
  ["array:reshape"] = "new_shape",
  ["array:transpose"] = "?axes",
  ["array:pad"] = "widths ?{mode=pad_mode value=few}",
  ["array:eval"] = "?array ?array",
  ["array:astype"] = "dtype",
  ["array:log array:atan"] = "?operand",
}

-- An area gives its own, and adds the makers that they need.
for _, name in ipairs{"types", "shapes", "indexing", "statistics", "linalg", "fft"} do
  for names, recipe in pairs(require("spec.fuzz.areas." .. name)) do written[names] = recipe end
end

local function maker(name)
  return assert(values.right[name], name)
end

local function table_maker(keys)
  local fields = {}
  for key, name, always in keys:gmatch "([%w_]+)=?([%w_]*)(!?)" do
    fields[#fields + 1] = {key, maker(name == "" and key or name), always == "!"}
  end
  return function(self)
    local made = {}
    for _, field in ipairs(fields) do
      if field[3] or math.random(#fields + 1) == 1 then made[field[1]] = field[2](self) end
    end
    return made
  end
end

-- Gives a function from `self` to a list of arguments, with its length in `n`.
local function compile(recipe)
  local steps = {}
  for optional, word in recipe:gsub("%b{}", function(keys) return (keys:gsub(" ", ",")) end)
    :gmatch "(%??)(%S+)" do
    steps[#steps + 1] = {word:find "^{" and table_maker(word) or maker(word), optional == "?"}
  end
  return function(self)
    local arguments = {n = 0}
    for _, step in ipairs(steps) do
      if not step[2] or math.random(2) == 1 then
        arguments.n = arguments.n + 1
        arguments[arguments.n] = select(2, pcall(step[1], self))
      end
    end
    return arguments
  end
end

local recipes = {}
for names, recipe in pairs(written) do
  for name in names:gmatch "%S+" do recipes[name] = compile(recipe) end
end

local range_options = table_maker("group=corner offset=corner pad=flag uses=svm " .. ROUTE)

local function launch(kernel)
  local range = values.right.count()
  if math.random(2) == 1 then
    range = table.move(values.right.size(), 1, math.random(2), 1, range_options())
  end
  return table.pack(range, table.unpack(values.arguments_for(kernel)))
end

for name in ("__call enqueue run bind"):gmatch "%S+" do recipes["kernel:" .. name] = launch end

local nothing, operands = compile "", compile "?operand ?operand"
local key_and_value = compile "member number"

return function(name)
  return recipes[name] or name:find "^array[.:]" and operands
    or name:find "index$" and key_and_value or nothing
end
