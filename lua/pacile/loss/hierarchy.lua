-- The Hamming loss on label sets in which a label implies its parent.
local check = require "pacile.support.check"
local hamming = require "pacile.loss.hamming"
local native = require "pacile.loss.native"

local hierarchy = {
  name = "hierarchy",
  validators = { parents = check.required(check.list_of(check.whole(0))) },
  flags = { parents = "hierarchy: each label's parent, or 0 for the root (default: the nesting of the XML)" },
  shapes = { parents = "number list" },
}

function hierarchy.from_data(data)
  return { parents = data.parents }
end

---The pairs { label, parent }, with every parent before its children.
---@param parents integer[]
---@return integer[][]
local function edges_from_root(parents)
  local edges, placed = {}, { [0] = true }
  for start = 1, #parents do
    local path, label = {}, start
    while not placed[label] do
      if parents[label] > #parents then
        check.fail("pacile.loss.hierarchy: parents[%d] is %d, but there are %d labels", label, parents[label], #parents)
      elseif #path == #parents then
        check.fail("pacile.loss.hierarchy: label %d is its own ancestor", label)
      end
      path[#path + 1], label = label, parents[label]
    end
    for index = #path, 1, -1 do
      placed[path[index]] = true
      edges[#edges + 1] = { path[index], parents[path[index]] }
    end
  end
  return edges
end

function hierarchy.define(settings)
  local labels = check.value("pacile.loss.hierarchy: the number of labels", #settings.parents, native.size)
  return hamming.regress_on_labels(native.define("hierarchy", labels, edges_from_root(settings.parents), {
    title = "hierarchical Hamming loss",
    output = "labels",
    dimension = 2 * labels + 1,
    c_delta = math.sqrt(2),
    binary = labels == 1,
  }), labels)
end

return hierarchy
