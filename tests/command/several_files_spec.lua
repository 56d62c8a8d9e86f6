local pacile = require "pacile"
local schema = require "pacile.data.schema"
local shell = require "tests.command.shell"

describe("several files", function()
  local folder = shell()

  local function write(name, header, count, line)
    local lines = { header }
    for row = 1, count do
      lines[#lines + 1] = line(row, math.sin(row) > 0 and "a" or "b", math.sin(row) + math.cos(7 * row))
    end
    folder:write(name, table.concat(lines, "\n"))
  end

  -- The columns of the model, which must be the same in memory and as a stream.
  local function columns_of(files)
    local found = {}
    for index, flags in ipairs { "", "--stream" } do
      folder.succeed(("PACILE certify %s --target y --output model.json %s"):format(files, flags))
      found[index] = schema.of(assert(pacile.load(folder:path("model.json"))))
    end
    assert.same(found[1], found[2])
    return found[1]
  end

  it("all have the groups and lack the counter that one of them shows", function()
    for name, count in pairs { ["short.csv"] = 40, ["long.csv"] = 300 } do
      write(name, "record,customer,v,y", count, function(row, y, v)
        return ("%d,%s%d,%.3f,%s"):format(row, name, row // 4, v, y)
      end)
    end
    local columns = columns_of("short.csv long.csv")
    assert.same({ { "v" }, "customer", "record" }, { columns.names, columns.groups, columns.left_out[1].name })
    assert.is_nil(columns.few_groups)
  end)

  it("all have the time that one of them shows, and only the parts of it that come round", function()
    for name, days in pairs { ["early.csv"] = { 19000, 300 }, ["late.csv"] = { 19400, 10 } } do
      write(name, "at,v,y", days[2], function(row, y, v)
        return ("%s,%.3f,%s"):format(os.date("!%Y-%m-%d", 86400 * (days[1] + row)), v, y)
      end)
    end
    local columns = columns_of("late.csv early.csv")
    assert.same({ { "at.weekday", "v" }, "at" }, { columns.names, columns.time })
  end)

  it("of JSON may each lack a field or an item of a list", function()
    for name, extra in pairs { ["a.jsonl"] = '"set":["p"]', ["b.jsonl"] = '"set":["q"],"rare":true' } do
      write(name, nil, 60, function(_, y, v)
        return ('{"v":%.3f,"y":"%s",%s}'):format(v, y, extra)
      end)
    end
    local columns = columns_of("a.jsonl b.jsonl")
    assert.same({ { "set", "v", "rare" }, { "p", "q" }, true },
      { columns.names, columns.categories[1].values, columns.categories[1].list })
  end)
end)
