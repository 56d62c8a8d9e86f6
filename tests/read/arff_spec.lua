local expect = require "tests.support.expect"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local scratch = require "tests.support.scratch"

local parse, rows, refuses, warns = parsed.text, parsed.rows, parsed.refuses, parsed.warns

local HEADER = "@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute v numeric\n@attribute c {a,b}\n@data\n"

describe("ARFF", function()
  local FULL = [[
% a comment
@RELATION "café: -C -2" % another
@Attribute	'it\'s 5%' REAL
@attribute "sky"{ clear , 'partly, cloudy',"a\\b\n\"" }
@attribute back\n integer [0, 9]
@attribute note String
@attribute seen date "yyyy-MM-dd"
@attribute Zürich {no,YES}
@attribute fog numeric
@DATA % here
1.5, 'partly, cloudy', 3, '?', 2024-01-01, YES, 0 % trailing
% between
?,"a\\b\n\"",'4',?,?,no,1
-1e2,clear,5,50%,"2024-01-03",no,0, {2.5}
]]

  for saving, save in pairs(parsed.savings) do
    it("reads quotes, escapes, comments and every type with " .. saving, function()
      local data = parse(save(FULL), { ignore = "seen" })
      assert.same({
        features = { "it's 5%", "sky=clear", "sky=partly, cloudy", 'sky=a\\b\n"', "back\\n", "note=50%", "note=?" },
        x = { { 1.5, 0, 1, 0, 3, 0, 1 }, { "?", 0, 0, 1, 4, 0, 0 }, { -100, 1, 0, 0, 5, 1, 0 } },
        labels = { "Zürich", "fog" },
        y = { { 1, 0 }, { 0, 1 }, { 0, 0 } },
      }, parsed.content(data))
      warns("weights", data)
    end)
  end

  it("reads the same rows in each layout", function()
    for body, sparse in pairs {
      ["1,2.5,b\n0,0,a\n"] = false,
      ["1\t2.5\tb\n0  0 a \n"] = false,
      ["{0 1,1 2.5,2 b}\n{}\n"] = true,
      [" { 2 'b' , 0 1, 1\t2.5 }, {3} % unsorted\n{1 0}\n"] = true,
      ["1,2.5,b\n{}\n"] = true,
      ["{0 1,1 2.5,2 b}\n0,0,a\n"] = true,
    } do
      local data = parse(HEADER .. body)
      assert.same({ { 2.5, 0, 1 }, { 0, 1, 0 } }, rows(data.x))
      assert.same({ { 1, 0 }, sparse }, { data.y:column(1), data.x:is_sparse() })
    end
  end)

  it("names the line of each fault", function()
    for row, fragment in pairs {
      ["2,1,a"] = '("y"): "2" is not among the declared values',
      ["?,1,a"] = '("y"): the label is missing',
      ["1,x,a"] = '("v"): "x" is not a number',
      ["1,1,'a"] = "a quote is never closed",
      ["1,1"] = "the row ends before",
      ["1,1,a,7"] = "comes after the last",
      ["{3 1}"] = "the index 3 is above",
      ["{1 1,1 2}"] = "the index 1 occurs twice",
      ["{1 1"] = "no closing brace",
      ["{1:1}"] = "expected an index and a value",
      ["{1 1} 5"] = "comes after the last",
    } do
      refuses(fragment, HEADER .. "0,0,a\n" .. row)
      refuses("line 7", HEADER .. "0,0,a\n" .. row)
    end
    refuses("line 2, column 1", "@relation r\n@attribute a relational\n@data\n")
    refuses("no closing brace", "@relation r\n@attribute a {x,y\n@data\n")
    refuses("no @data", "@relation r\n@attribute a real\n")
    refuses("-C is 9", HEADER:gsub("C 1", "C 9") .. "0,0,a")
  end)

  it("takes classes in the declared order, and an omitted number as class 0", function()
    local data = parse(HEADER:gsub("a,b", "low,mid,high") .. "0,1,high\n{1 3}\n{2 low}", { target = "c" })
    assert.same({ { "low", "mid", "high" }, { 3, 1, 1 } }, { data.class_names, data.y:column(1) })
    data = parse(HEADER .. "{1 3}\n{}", { target = "v" })
    assert.same({ { "0", "3" }, { 2, 1 } }, { data.class_names, data.y:column(1) })
  end)

  it("finds the XML beside the file and its parts", function()
    local folder = scratch.folder()
    folder:write("set.xml", "<labels><label name='v'/></labels>")
    for _, name in ipairs { "set.arff", "set-train.arff", "set-test.ARFF" } do
      local path = folder:write(name, HEADER .. "0,1,a")
      assert.same({ "v" }, pacile.data.read(path).label_names)
      assert.same({ "y" }, pacile.data.read(path, { xml = false }).label_names)
    end
    expect.fails("other.xml", pacile.data.read(folder:path("set.arff"), { xml = folder:path("other.xml") }))
  end)
end)

describe("Mulan's XML", function()
  local DATA = "v,R&D,café,<b>,plain\n1,1,0,1,0\n"
  local XML = [[
<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE labels [ <!ELEMENT labels ANY> ]>
<m:labels xmlns:m="http://mulan.sourceforge.net/labels">
  <!-- <label name="v"/> -->
  <m:label name='plain'/>
  <m:label note="a > b" name = "&lt;b>">
    <m:label name="café"><m:label name="R&amp;&#x44;"></m:label ></m:label>
  </m:label>
</m:labels>
]]

  for saving, save in pairs(parsed.savings) do
    it("reads entities, comments and nesting with " .. saving, function()
      local folder = scratch.folder()
      local data = parse(DATA, { xml = folder:write("labels.xml", save(XML)) })
      assert.same({ "R&D", "café", "<b>", "plain" }, data.label_names)
      assert.same({ 2, 3, 0, 0 }, data.parents)
    end)
  end

  it("gives no parents without nesting", function()
    assert.is_nil(parse(DATA, { xml = '<labels><label name="plain"/></labels>' }).parents)
  end)

  it("refuses what is damaged", function()
    for xml, fragment in pairs {
      ['<labels><label name="plain"/>'] = "never closed",
      ['<labels><label name="plain"></labels>'] = "no opening tag",
      ["<labels><label name=plain/></labels>"] = 'name="value"',
      ["<labels><label/></labels>"] = "no name",
      ['<labels><label name="v"/><label name="v"/></labels>'] = "listed twice",
      ['<!DOCTYPE a [<!ENTITY e "v">]><labels><label name="&e;"/></labels>'] = "entity",
      ["<labels/>"] = "there is no <label",
    } do
      refuses(fragment, DATA, { xml = xml })
    end
  end)
end)
