local expect = require "tests.support.expect"
local json = require "tests.support.json"
local pacile = require "pacile"
local shell = require "tests.command.shell"

describe("the command", function()
  local folder = shell()
  local function model(name)
    return assert(pacile.load(folder:path(name)))
  end

  setup(function()
    local lines, rng = { "size,kind,price" }, pacile.rng(1)
    for row = 1, 90 do
      local size = row % 3 * 10 + rng:normal()
      lines[row + 1] = ("%.3f,%s,%.2f"):format(size, ({ "ant", "bee", "cat" })[row % 3 + 1], 1000 * size + row)
    end
    folder:write("train.csv", table.concat(lines, "\n"))
    folder:write("test.csv", "size,kind,price\n0,ant,10\n10,ant,10500\n10,bee,9000\n20,cat,20000\n0,dog,-5\n")
    folder.succeed("PACILE certify train.csv --target kind --ignore price --output classes.json")
  end)

  it("counts what each class is taken for, and never takes an unknown class for right", function()
    local results = json.decode(folder.succeed("PACILE evaluate classes.json test.csv --json"))
    assert.same({ { 1, 1, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 }, { 1, 0, 0, 0 } }, results.confusion)
    local bee = results.classes[2]
    assert.same({ "bee", 0.5, 1, 0.4 }, { bee.name, bee.precision, bee.recall, results.risk })
    assert.truthy(folder.succeed("PACILE evaluate classes.json test.csv"):find("\nant +1 +1 +0 +0\n"))
  end)

  it("lists the commonest mistakes among many classes", function()
    local lines = { "key,kind" }
    for row = 1, 250 do
      lines[row + 1] = ("k%d,c%d"):format(row % 25, row % 25)
    end
    folder:write("many.csv", table.concat(lines, "\n"))
    folder:write("wrong.csv", "key,kind\nk1,c2\nk3,c4\nk3,c4\nk5,c5\n")
    folder.succeed("PACILE certify many.csv --target kind --kernel linear --output many.json")
    assert.truthy(folder.succeed("PACILE evaluate many.json wrong.csv"):find("rows\nc4 +c3 +2\nc2 +c1 +1\n$"))
  end)

  it("writes the library's probabilities under the classes' names", function()
    local written = assert(pacile.data.parse(folder.succeed("PACILE predict classes.json train.csv --probabilities")))
    assert.same({ "ant", "bee", "cat" }, written.feature_names)
    local classes = model("classes.json")
    expect.close(classes:probabilities(assert(pacile.data.read(folder:path("train.csv"), { like = classes }))),
      written.x)
  end)

  it("describes a model", function()
    local summary = json.decode(folder.succeed("PACILE describe classes.json --json"))
    assert.same({ { "size" }, { "ant", "bee", "cat" } }, { summary.inputs, summary.classes })
    assert.equal(model("classes.json").certificate.bound, summary.certificate.bound)
    expect.contains(folder.succeed("PACILE describe classes.json"), tostring(model("classes.json").certificate))
    expect.contains(select(2, folder.run("head -c 200 classes.json > cut; PACILE describe cut")), "cut short")
  end)
end)
