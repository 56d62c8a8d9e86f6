local dataset = require "pacile.data.dataset"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local schema = require "pacile.data.schema"

local new, parse, rows = pacile.data.new, parsed.text, parsed.rows

describe("a data set", function()
  it("takes rows, a flat list or any other answers", function()
    local x = { { 1, pacile.data.missing }, { 3, 4 } }
    local data = new { x = x, y = { { 1, 0 }, { 0, 1 } } }
    assert.same({ x = { { 1, "?" }, { 3, 4 } }, y = { { 1, 0 }, { 0, 1 } }, features = { "x1", "x2" },
      labels = { "y1", "y2" } }, parsed.content(data))
    assert.equal("data set: 2 rows, 2 features, 2 labels", tostring(data))
    assert.same({ { 2 }, { 1 } }, rows(new { x = x, y = { 2, 1 } }.y))
    assert.same({ { 1, 2 }, { 1, 2 }, "a" }, new { x = x, y = { "a", { 1, 2 } } }:select { 2, 2, 1 }.y)
  end)

  it("names what is wrong with it", function()
    for fragment, fields in pairs {
      ["is empty"] = { x = {} },
      ["x has 1 rows but y has 2"] = { x = { { 1 } }, y = { 1, 2 } },
      ["row 2"] = { x = { { 1 }, { 0 / 0 } } },
      ["y"] = { x = { { 1 } }, y = { math.huge } },
      ["feature_names must be a list of 2 different"] = { x = { { 1, 2 } }, feature_names = { "a", "a" } },
      ["class_names has classes 1 to 1"] = { x = { { 1 } }, y = { 0 }, class_names = { "a" } },
      ["parents must"] = { x = { { 1 } }, y = { 1 }, parents = { 2 } },
      ["no setting"] = { x = { { 1 } }, z = 1 },
    } do
      expect.raises(fragment, new, fields)
    end
    expect.raises("has no labels", dataset.check, new { x = { { 1 } } }, "the data")
    expect.raises("with a colon", new { x = { { 1 } } }.size)
  end)

  it("shares its matrices, and follows fields that a script replaces", function()
    local data = parse("c,y\nred,1\nblue,0\n", { labels = -1 })
    assert.equal(data.x, dataset.check(data, "the data").x)
    data.label_names = { "sold" }
    assert.same({ "sold" }, data:select { 1 }.label_names)
    assert.same({ "c=blue", "c=red" }, data.feature_names)
    data.x = pacile.matrix.zeros(2, 3)
    assert.same({ "x1", "x2", "x3" }, dataset.check(data, "the data").feature_names)
  end)
end)

describe("data.concat", function()
  it("matches columns by name and unites categories, tags and classes", function()
    local texts = { "v,c,t\n1,red,b\n", "t,c,v\na,blue,2\n" }
    for _, options in ipairs { { tags = "t" }, { target = "t" } } do
      local joined = pacile.data.concat { parse(texts[1], options), parse(texts[2], options) }
      assert.same(parsed.content(parse(texts[1] .. "2,blue,a\n", options)), parsed.content(joined))
    end
  end)

  it("lines up LIBSVM indices", function()
    local joined = pacile.data.concat { parse("1 1:1 3:2\n"), parse("0 0:5\n") }
    assert.same(parsed.content(parse("1 1:1 3:2\n0 0:5\n")), parsed.content(joined))
  end)

  it("refuses what does not match", function()
    local one = parse("a,y\n1,1\n", { labels = -1 })
    expect.raises('no feature "a"', pacile.data.concat, { one, parse("b,y\n1,1\n", { labels = -1 }) })
    expect.raises('no label "y"', pacile.data.concat, { one, parse("a,z\n1,1\n", { labels = -1 }) })
    expect.raises("or both have none", pacile.data.concat, { one, parse("a\n1\n") })
    expect.raises("2 features", pacile.data.concat, { one, { x = { { 1, 2 } }, y = { 1 } } })
    expect.raises("one or more", pacile.data.concat, {})
  end)
end)

describe("a schema", function()
  local columns = schema.of(parse("id,v,c,y\n1,1,red,b\n2,2,blue,a\n", { target = "y" }))

  it("aligns other data", function()
    local data = schema.align(columns, parse("c,w,v,y\nred,0,5,b\ngreen,0,6,b\n", { target = "y" }))
    assert.same({ { { 5, 0, 1 }, { 6, 0, 0 } }, { 2, 2 } }, { rows(data.x), data.y:column(1) })
    assert.same({ { 1, 2, 3 } }, rows(schema.align(columns, { x = { { 1, 2, 3 } } }).x))
    local named = { x = { { 1, 2, 3 } }, feature_names = { "c=red", "v", "c=blue" } }
    assert.same({ { 2, 3, 1 } }, rows(schema.align(columns, named).x))
    expect.raises('unknown class "z"', schema.align, columns, parse("v,c,y\n1,red,z\n", { target = "y" }))
    expect.raises("must hold categories", schema.align, columns, parse("v,c\n1,2\n"))
  end)

  it("is refused when damaged", function()
    local merge = require("tests.support.tables").merge
    for field, value in pairs { width = -1, names = { "v" }, outputs = 1.5, labels = { 1 }, parents = { 5 }, base = 2,
      categories = { { column = 3, values = { "a" } } }, classes = {}, tags = "t", ignored = "id" } do
      expect.fails('"' .. field .. '"', schema.validate(merge(columns, { [field] = value })))
    end
    expect.fails("missing", schema.validate(nil))
  end)
end)

describe("a large table of categories", function()
  local rng, lines = pacile.rng(1), { "v,c,d,y" }
  for row = 1, 20000 do
    local v, c = rng:normal(), rng:integer(1, 60)
    lines[row + 1] = ("%s,c%d,d%d,%s"):format(row % 97 == 0 and "" or ("%.4f"):format(v), c, rng:integer(1, 60),
      v + c % 2 + rng:normal() > 0.5 and "yes" or "no")
  end
  local function table_of_categories()
    return parse(table.concat(lines, "\n"), { target = "y" })
  end
  local expanded = table_of_categories()
  local x = expanded.x

  it("takes a cell for each category, and gives the model that its indicators give", function()
    collectgarbage()
    local before, compact = collectgarbage("count"), table_of_categories()
    local learner = pacile.learner.trees { rounds = 5 }
    local model, certificate = pacile.certify(compact, { learner = learner })
    local outputs, some = model:predict(compact), compact:select { 97, 1 }
    collectgarbage()
    assert.is_true(1024 * (collectgarbage("count") - before) < 8 * 20000 * 121 / 4)
    assert.equal(select(2, pacile.certify(expanded, { learner = learner })).bound, certificate.bound)
    assert.equal(model:predict(x), outputs)
    assert.is_false(pacile.learner.ridge {}:fit(expanded):transform(compact):is_sparse())
    assert.equal(x:select_rows({ 97, 1 }):pack(), some.x:pack())
  end)

  it("has a dense x to read, change or replace", function()
    local changed, replaced, copied = table_of_categories(), table_of_categories(), {}
    assert.same({ false, 20000, 121 }, { x:is_sparse(), x:shape() })
    changed.x:set(1, 1, 7)
    assert.equal(7, changed:select({ 1 }).x:get(1, 1))
    replaced.x = pacile.matrix.zeros(20000, 2)
    assert.same({ { 0, 0 } }, rows(replaced:select({ 1 }).x))
    for field, value in pairs(table_of_categories()) do
      copied[field] = value
    end
    assert.equal(x:pack(), copied.x:pack())
  end)
end)
