local scratch = require "tests.support.scratch"

local LAYERS =
  { "runtime", "core", "support", "math", "data", "read", "loss", "features", "model", "learner", "certify", "evaluate",
    "tools", "command" }

-- What each module requires.
local function read_graph()
  local graph = {}
  for path in scratch.run("find lua/pacile -name '*.lua' -not -path '*/types/*'"):gmatch("[^\n]+") do
    local name = path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", ".")
    graph[name] = {}
    for required in scratch.read(path):gmatch("require[ (]*[\"'](pacile%.[%w_.]+)[\"']") do
      table.insert(graph[name], required)
    end
  end
  return graph
end

local function upward_requires(graph)
  local depth, found = {}, {}
  for index, layer in ipairs(LAYERS) do
    depth[layer] = index
  end
  for name, required in pairs(graph) do
    local own = name == "pacile" and #LAYERS - 1 or depth[name:match("^pacile%.([%w_]+)")]
    found[#found + 1] = not own and name .. " is in no layer" or nil
    for _, other in ipairs(own and required or {}) do
      found[#found + 1] = (depth[other:match("^pacile%.([%w_]+)")] or math.huge) > own and name .. " > " .. other or nil
    end
  end
  return found
end

local function find_circle(graph)
  local done, open = {}, {}
  local function visit(name, path)
    if open[name] then
      return path
    end
    open[name] = not done[name]
    for _, other in ipairs(not done[name] and graph[name] or {}) do
      local circle = visit(other, path .. " > " .. other)
      if circle then
        return circle
      end
    end
    open[name], done[name] = nil, true
  end
  for name in pairs(graph) do
    local circle = visit(name, name)
    if circle then
      return circle
    end
  end
end

describe("the layers", function()
  local graph = read_graph()

  it("require only themselves and earlier ones", function()
    assert.truthy(graph["pacile.certify"][1])
    assert.same({}, upward_requires(graph))
  end)

  it("have no circle", function()
    assert.is_nil(find_circle(graph))
  end)

  it("would fail if they did", function()
    assert.same({ "pacile.model > pacile.certify" }, upward_requires { ["pacile.model"] = { "pacile.certify" } })
    assert.truthy(find_circle { ["pacile.data.a"] = { "pacile.data.b" }, ["pacile.data.b"] = { "pacile.data.a" } })
  end)
end)
