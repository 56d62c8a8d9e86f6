-- Seeded data for the specs.
local pacile = require "pacile"

local generate = {}

-- Labels that depend on the features, with some noise.
function generate.labelled(rows, features, labels, seed)
  local rng = pacile.rng(seed or 1)
  local x = rng:normal(rows, features)
  local y = (x * pacile.rng(0):normal(features, labels) + rng:normal(rows, labels)):to_table()
  for _, row in ipairs(y) do
    for label, leaning in ipairs(row) do
      row[label] = leaning > 0.3 and 1 or 0
    end
  end
  return pacile.data.new { x = x, y = y }
end

-- A dense matrix in which about this share of the cells are not zero.
function generate.thinned(rows, columns, share, seed)
  local rng, x = pacile.rng(seed or 1), pacile.matrix.zeros(rows, columns)
  for row = 1, rows do
    for column = 1, columns do
      x:set(row, column, rng:uniform() < share and rng:normal() or 0)
    end
  end
  return x
end

function generate.range(first, last)
  local list = {}
  for value = first, last do
    list[#list + 1] = value
  end
  return list
end

-- Writes NAME.arff and NAME.xml, with features f1, f2, ... and labels l1, l2, ...
function generate.arff(folder, name, data)
  local lines, labels = { "@relation " .. name }, {}
  local x, y = data.x:to_table(), data.y:to_table()
  for feature = 1, #x[1] do
    lines[#lines + 1] = ("@attribute f%d numeric"):format(feature)
  end
  for label = 1, #y[1] do
    lines[#lines + 1] = ("@attribute l%d {0,1}"):format(label)
    labels[label] = ('<label name="l%d"/>'):format(label)
  end
  lines[#lines + 1] = "@data"
  for row, cells in ipairs(x) do
    lines[#lines + 1] = ("%.17g,"):rep(#cells):format(table.unpack(cells))
      .. ("%d"):rep(#y[row], ","):format(table.unpack(y[row]))
  end
  folder:write(name .. ".xml", "<labels>" .. table.concat(labels) .. "</labels>")
  return folder:write(name .. ".arff", table.concat(lines, "\n"))
end

return generate
