local expect = require "tests.support.expect"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"

local parse, rows, refuses, warns = parsed.text, parsed.rows, parsed.refuses, parsed.warns

local CLEAN = [[
height,price €,city,rain,wind
1.5,1200.25,Zürich,1,0
-2.25,13400,Orléans,0,1
,980,Zürich,1,1
3,1100,Orléans,0,0
]]
local OPTIONS = { labels = { "rain", "wind" } }
local CONTENT = {
  x = { { 1.5, 1200.25, 0, 1 }, { -2.25, 13400, 1, 0 }, { "?", 980, 0, 1 }, { 3, 1100, 1, 0 } },
  y = { { 1, 0 }, { 0, 1 }, { 1, 1 }, { 0, 0 } },
  features = { "height", "price €", "city=Orléans", "city=Zürich" },
  labels = { "rain", "wind" },
}

local function replacing(...)
  local steps = { ... }
  return function(text)
    for index = 1, #steps, 2 do
      text = text:gsub(steps[index], steps[index + 1])
    end
    return text
  end
end

local FORMS = {
  tabs = replacing(",", "\t"),
  bars = replacing(",", "|"),
  semicolons = replacing(",", ";"),
  ["semicolons with decimal commas"] = replacing(",", ";", "%.", ","),
  ["tabs with decimal commas"] = replacing(",", "\t", "%.", ","),
  ["quoted decimal commas"] = replacing("(%-?%d+)%.(%d+)", '"%1,%2"'),
  ["quoted thousands"] = replacing("(%d+)(%d00[.%d]*)", '"%1,%2"'),
  ["points for thousands"] = replacing(",", ";", "%.", ",", "(%d)(%d00)", "%1.%2"),
  ["spaces for thousands"] = replacing("(%d)(%d00)", "%1\u{A0}%2"),
  ["a separator line"] = replacing(",", ";", "^", "sep=;\n"),
  ["title rows"] = replacing("^", "Weather, by city\nExported 2024\n\n"),
  ["padded title rows"] = replacing("^", "Weather,,,,\nExported,2024,,,\n,,,,\n"),
  comments = replacing("^", "# by hand\n", "\n3,", "\n# checked\n3,"),
  ["empty rows"] = replacing("\n", "\n,,,,\n"),
  ["padded cells"] = replacing(",", " ,  "),
  ["quotes everywhere"] = replacing("([^,\n]*)([,\n])", '"%1"%2'),
  ["trailing separators"] = replacing("\n", ",\n"),
  NA = replacing("\n,", "\nNA,"),
  ["question marks"] = replacing("\n,", "\n?,"),
  ["yes and no"] = replacing(",1,", ",Yes,", ",0,", ",NO,", ",1\n", ",yes\n", ",0\n", ",no\n"),
  ["true and false"] = replacing(",1,", ",TRUE,", ",0,", ",False,", ",1\n", ",1.0\n"),
  ["other minus signs"] = replacing("%-2%.25", "\u{2212}2.25"),
  ["negatives in brackets"] = replacing("%-2%.25", "(2.25)"),
  currency = replacing(",980,", ",€980,", ",1100,", ",1100 €,"),
  ["an index column"] = replacing("\n(.)", "\n7,%1", "^", ","),
}

describe("CSV", function()
  it("reads the clean file without a warning about its form", function()
    local data = parse(CLEAN, OPTIONS)
    assert.same(CONTENT, parsed.content(data))
    assert.same({}, data.warnings)
    assert.is_false(data.x:is_sparse())
  end)

  for form, rewrite in pairs(FORMS) do
    it("reads " .. form .. ", however saved", function()
      assert.are_not.equal(CLEAN, rewrite(CLEAN))
      for saving, save in pairs(parsed.savings) do
        assert.same(CONTENT, parsed.content(parse(save(rewrite(CLEAN)), OPTIONS)), saving)
      end
    end)
  end

  it("finds labels by count, by loose name and through XML", function()
    local xml = '<labels><label name="wind"/><label name="rain"/></labels>'
    for _, options in ipairs { { labels = -2 }, { labels = { "Rain", " WIND" } }, { xml = xml } } do
      assert.same(CONTENT, parsed.content(parse(CLEAN, options)))
    end
    assert.same({ "a" }, parse(",skip,a,b\n0,5,1,2\n", { labels = 1, ignore = "skip" }).label_names)
    assert.is_nil(parse(CLEAN).y)
    refuses('did you mean "rain"', CLEAN, { labels = { "rian" } })
    refuses("leaves none of the 5 columns", CLEAN, { labels = 5 })
  end)

  it("keeps separators, quotes and line breaks inside quotes, and counts their lines", function()
    local text = 'v,note\n1,"a,""b""\nc"\n2,"a,""b""\nc"\n'
    assert.same({ "v", 'note=a,"b"\nc' }, parse(text).feature_names)
    refuses("line 6, column 1", text .. "x,d\n")
    refuses("line 6: a quote is never closed", text .. '3,"d\n4,e\n')
    refuses("line 6: there is text after a closing quote", text .. '3,"d"e\n')
  end)

  it("refuses rows of another length", function()
    refuses('line 3, column 3 ("c"): the row ends before', "a,b,c\n1,2,3\n1,2\n1,2,3\n")
    refuses('line 3: "4" comes after the last', "a,b,c\n1,2,3\n1,2,3,4\n1,2,3\n")
    refuses("line 2: this row has 3 cells", "a,b\n1.5,2,3\n4,5,6\n")
    refuses("line 2", "a,b,c\n1,2,3,4\n5,6,7,8\n")
  end)

  it("warns when it takes a first row with a spoilt number for the header", function()
    for _, text in ipairs { "#DIV/0!,7,3\n1,2,3\n4,5,6\n", "inf,red,no\n1,red,yes\n4,blue,no\n" } do
      parsed.warns("line 1: this line has a word above numbers, but is otherwise like a row", parsed.text(text))
      assert.same({}, parsed.text(text, { header = true }).warnings)
    end
    for _, text in ipairs { "0,1,label\n5,2,3\n4,5,6\n", "size,colour,sold\n1,red,yes\n4,blue,no\n" } do
      assert.same({}, parsed.text(text).warnings)
    end
  end)

  it("reads a file without a header, and asks when it can't tell", function()
    local data = parse("5.1,3.5,setosa\n4.9,3,virginica\n", { target = -1 })
    assert.same({ { 5.1, 3.5 }, { 4.9, 3 } }, rows(data.x))
    warns("set header to true", data)
    assert.same({ "size", "2019" }, parse("size,2019\n1,2\n").feature_names)
    assert.same({ "400.5" }, parse("400.5,y\n1,0\n", { labels = "y" }).feature_names)
    assert.same({ "a", "b" }, parse("# a,b\n1.5,2\n").feature_names)
    refuses("set header to true or false", "0,1,2,3\n5,6,7,8\n")
    assert.same({ { 5, 6, 7, 8 } }, rows(parse("0,1,2,3\n5,6,7,8\n", { header = true }).x))
    assert.equal(2, parse("0,1,2,3\n5,6,7,8\n", { header = false }):size())
  end)

  it("says which lines it took as a title, and obeys skip", function()
    warns('line 1: "Report" is taken as a title', parse("Report\na,b\n1,2\n"))
    assert.same({ "a", "b" }, parse("c,d\na,b\n1,2\n", { skip = 1 }).feature_names)
  end)

  it("renames repeated columns", function()
    local data = parse("a,a,a.2\n1,2,3\n")
    assert.same({ "a", "a.3", "a.2" }, data.feature_names)
    warns("renamed", data)
  end)

  it("settles 1,234 by the file's other numbers or by decimal, and otherwise asks", function()
    local doubtful = 'a,b\n"1,234",2\n'
    refuses('line 2, column 1 ("a"): "1,234" may be a fraction or thousands; set decimal', doubtful)
    assert.equal(1234, parse(doubtful, { decimal = "." }).x:get(1, 1))
    assert.equal(1.234, parse(doubtful, { decimal = "," }).x:get(1, 1))
    assert.equal(1.234, parse(doubtful .. '"0,5",2\n').x:get(1, 1))
    local settled = parse(doubtful .. "0.5,2\n")
    assert.equal(1234, settled.x:get(1, 1))
    warns("read as thousands", settled)
    refuses("set decimal", "a;b\n1.234;2\n")
    refuses('"2.5" does not go with the decimal comma of "1,5"', "a;b\n1,5;2.5\n")
  end)

  it("reads percentages as fractions", function()
    local data = parse("a,b\n12.5%,1\n50 %,2\n")
    assert.same({ 0.125, 0.5 }, data.x:column(1))
    warns("fractions", data)
  end)

  it("refuses infinities, and takes other marks of missing cells", function()
    for _, text in ipairs { "inf", "-Infinity", "1e999" } do
      refuses("is not a finite number", "a,b\n1,2\n" .. text .. ",2\n")
      refuses("is not a finite number", "a,b\n" .. text .. ",2\n1,2\n")
    end
    local data = parse("a,b\n-999.0,1.5\nlost,-999\n", { keep = "a", missing = { "-999", "lost" } })
    assert.same({ { "?", 1.5 }, { "?", "?" } }, rows(data.x))
  end)

  it("refuses missing and unreadable labels, and keeps other numbers for the loss to check", function()
    refuses('line 3, column 2 ("y"): the label is missing', "a,y\n1,0\n2,NA\n", { labels = -1 })
    refuses("use target", "a,y\n1,cat\n", { labels = -1 })
    assert.same({ { 2.5, 3 } }, rows(parse("a,y,z\n1,2.5,3\n", { labels = -2 }).y))
  end)

  it("orders classes by value or by bytes, whatever the order of the rows", function()
    local data = parse("a,y\n1,10\n2,9.0\n3,-1\n4,9\n", { target = "y" })
    assert.same({ "-1", "9", "10" }, data.class_names)
    assert.same({ 3, 2, 1, 2 }, data.y:column(1))
    assert.same({ "-", "None", "b" }, parse("a,y\n1,b\n2,None\n3,-\n", { target = "y" }).class_names)
  end)

  it("splits tags at the usual marks or at the given one", function()
    local text = "a,t\n1,x|y z\n2,\"['x', 'w']\"\n3,\n"
    assert.same({ { 0, 1, 1 }, { 1, 1, 0 }, { 0, 0, 0 } }, rows(parse(text, { tags = "t" }).y))
    assert.same({ "x|y", "z" }, parse("a,t\n1,x|y z\n", { tags = "t", tag_separator = "space" }).label_names)
  end)

  it("says what other kinds of file are", function()
    for fragment, text in pairs { gzip = "\31\139\8\0", workbook = "PK\3\4", XML = "<?xml ?>",
      ["zero byte"] = "abc,d\n1,\0", ["no rows"] = "a,b\n" } do
      refuses(fragment, text)
    end
    refuses("no rows", "")
    expect.fails("absent.csv", pacile.data.read("tests/absent.csv"))
    expect.fails("tests", pacile.data.read("tests"))
  end)

  it("raises on misuse", function()
    expect.raises('did you mean "labels"', pacile.data.parse, CLEAN, { lables = 2 })
    expect.raises("not both labels and target", pacile.data.parse, CLEAN, { labels = 2, target = "rain" })
    expect.raises("separator must be", pacile.data.parse, CLEAN, { separator = '"' })
    expect.raises("like must be a data set or a model", pacile.data.parse, CLEAN, { like = {} })
    expect.raises("must be a file name", pacile.data.read, nil)
  end)
end)

describe("the kind of a CSV column", function()
  local schema = require "pacile.data.schema"

  it("is never guessed from a mixture", function()
    for _, text in ipairs { "a,b\n1,0\n2,0\nlow,0\n", "a,b\nlow,0\n2,0\n1,0\n" } do
      refuses('column 1 ("a"): the column mixes numbers', text)
      refuses("categorical", text)
      assert.same({ "a=1", "a=2", "a=low", "b" }, parse(text, { categorical = "a" }).feature_names)
    end
  end)

  it("gives each category a column, and leaves other rows alone when one changes", function()
    local before, after = parse("c,v\nred,1\nblue,2\nred,3\n"), parse("c,v\nred,1\nblue,2\ngreen,3\n")
    assert.same({ "c=blue", "c=green", "c=red", "v" }, after.feature_names)
    assert.same({ 1, 2, 3 }, schema.inferred_features(schema.of(after)))
    assert.same(rows(before:select { 1, 2 }.x), rows(after:select { 1, 2 }.x:select_columns { 1, 3, 4 }))
  end)

  it("makes a missing category zero, with a warning", function()
    local data = parse("c,v\nTRUE,1\nNA,2\ntrue,3\n")
    assert.same({ { 1, 1 }, { 0, 2 }, { 1, 3 } }, rows(data.x))
    warns("line 3", data)
  end)

  it("is an identifier by its name alone when it holds numbers", function()
    for _, name in ipairs { "id", "ID", "user_id", "userId", "index", "Unnamed: 0" } do
      local text = name .. ",paid\n5,1\n6,2\n"
      assert.same({ "paid" }, parse(text).feature_names)
      warns("list it in keep", parse(text))
      assert.same({ name, "paid" }, parse(text, { keep = name }).feature_names)
    end
    assert.same({ "count" }, parse("count\n1\n2\n3\n4\n5\n6\n7\n").feature_names)
  end)

  it("is an identifier when all its texts differ", function()
    local text = "w,v\na,1\nb,1\nc,1\nd,1\ne,1\nf,1\n"
    assert.same({ "v" }, parse(text).feature_names)
    assert.equal(7, #parse(text .. "a,1\n").feature_names)
    assert.equal(7, #parse(text, { keep = "w" }).feature_names)
    assert.same({ "shop_id=a", "v" }, parse("shop_id,v\na,1\na,2\n").feature_names)
    assert.same({ "v" }, parse("id,v\n12,1\n3f,2\n").feature_names)
    assert.same({ "id=12", "id=a", "v" }, parse("id,v\n12,1\na,2\na,3\n12,4\n").feature_names)
  end)

  it("warns of lookalikes and units, and refuses a total", function()
    for _, twin in ipairs { "PARIS", "Paris.", "Ｐaris" } do
      warns("look alike", parse("c,v\nParis,1\n" .. twin .. ",2\n"))
    end
    warns("remove the unit", parse("c,v\n5 kg,1\n7 kg,2\n"))
    refuses("a sum of the rows above", "c,v\na,1\na,2\nTotal,3\n")
    assert.equal(3, parse("c,v\na,1\na,2\nTotal,3\n", { keep = "c" }):size())
    assert.equal(2, parse("c,v,y\na,1,p\na,2,q\nTotal,3,\n", { target = "y" }):size())
  end)

  it("stores very many categories sparsely", function()
    local lines = { "c,v" }
    for row = 1, 20000 do
      lines[row + 1] = ("k%d,1"):format(row // 2)
    end
    local x = parse(table.concat(lines, "\n")).x
    assert.same({ true, 40000, 20000, 10002 }, { x:is_sparse(), x:count_nonzero(), x:shape() })
  end)
end)
