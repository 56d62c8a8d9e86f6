local expect = require "tests.support.expect"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local public_sets = require "tests.support.public_sets"
local scratch = require "tests.support.scratch"

local FOLDER = "tests/fixtures/cases/"
local rows = parsed.rows

local function read(name, options)
  return assert(pacile.data.read(FOLDER .. name, options))
end

describe("files with a known reading", function()
  it("gives an omitted nominal cell its first declared value", function()
    local data = read("sparse_defaults.arff")
    assert.same({ { 1, 1 }, { 0, 0 }, { 0, 1 }, { 0, 1 } }, rows(data.y))
    assert.same({ { 1.5, 1 }, { 0, 0 }, { 0, 1 }, { "?", 1 } }, rows(data.x))
    assert.same({ "height", "potted" }, data.feature_names)
    parsed.warns('("hardy"): a sparse row that omits this cell has "1"', data)
  end)

  it("tells a quoted question mark from a missing cell", function()
    local data = read("quoted_question.arff")
    assert.same({ { 1, 0 }, { 0, 0 }, { 0, 1 } }, rows(data.y))
    assert.same({ "last_char=.", "last_char=?", "last_char=!" }, data.feature_names)
    assert.same({ { 0, 1, 0 }, { "?", "?", "?" }, { 0, 0, 1 } }, rows(data.x))
  end)

  it("matches the XML's labels by name, in the ARFF's order", function()
    local data = read("xml_names.arff", { xml = FOLDER .. "xml_names_good.xml" })
    assert.same({ { 7.5, 6 }, { 12, 15 } }, rows(data.x))
    assert.same({ { 1, 0, 0 }, { 0, 1, 1 } }, rows(data.y))
    assert.same({ "rain", "wind", "fog" }, data.label_names)
  end)

  it("names a misspelt label and both files", function()
    for _, fragment in ipairs { '"wwind"', "xml_names.arff", "xml_names_typo.xml, line 5" } do
      expect.fails(fragment, pacile.data.read(FOLDER .. "xml_names.arff", { xml = FOLDER .. "xml_names_typo.xml" }))
    end
  end)

  it("takes -C after the colon, and lets the XML win over it", function()
    local counted, named = read("meka_negative.arff"), read("meka_stale.arff")
    for _, data in ipairs { counted, named } do
      assert.same({ { 1, 0, 12 }, { 0, 1, 800 }, { 1, 1, 950 } }, rows(data.x))
      assert.same({ { 1, 0 }, { 0, 1 }, { 1, 1 } }, rows(data.y))
    end
    assert.same({}, counted.warnings)
    parsed.warns("-C 2", named)
  end)

  it("passes a trailing comma, and never shifts values left", function()
    expect.fails('extra_comma.arff, line 9, column 3 ("bar")', pacile.data.read(FOLDER .. "extra_comma.arff"))
    local data = parsed.text((scratch.read(FOLDER .. "extra_comma.arff"):gsub("1,1,,1100", "")))
    assert.same({ { 2.5, 900 }, { 3, 1200 } }, rows(data.x))
    parsed.warns("line 8", data)
  end)

  it("takes the index base, width and labels of LIBSVM from like", function()
    local train = read("base_train.svm")
    local test = read("base_test.svm", { like = train })
    assert.same({ { 1, 0, 3, 0 }, { 0, 2, 0, 4 } }, rows(train.x))
    assert.same({ { 1, 0, 0 }, { 0, 1, 1 } }, rows(train.y))
    assert.same({ { 0, 5, 0, 0 }, { 0, 0, 6, 0 } }, rows(test.x))
    assert.same({ { 0, 1, 0 }, { 1, 0, 0 } }, rows(test.y))
  end)

  it("drops no LIBSVM label after a space", function()
    local data = read("label_spaces.svm")
    assert.same({ { 1, 0, 2 }, { 0, 4, 0 } }, rows(data.x))
    assert.same({ { 1, 0, 1 }, { 0, 1, 1 } }, rows(data.y))
  end)

  it("leaves out a line of fastText that has no label, wherever it stands", function()
    local lines = scratch.read(FOLDER .. "fasttext_unlabelled.txt")
    for _, data in ipairs { parsed.text(lines), parsed.text("no label here\n" .. lines) } do
      assert.same({ { "juice", "tea" }, { 2, 1, 2 }, 3 }, { data.class_names, data.y:column(1), #data.texts })
      parsed.warns("have no answer and are left out", data)
    end
  end)

  it("finds the text beside an empty column, which may later hold anything", function()
    local data = read("messages_empty_notes.csv", { target = "topic" })
    assert.same({ "box again 😢 came", {} }, { data.texts[1], data.feature_names })
    assert.equal(0, select(2, pacile.certify(data)).empirical_risk)
    assert.same({}, parsed.text("message,notes\nhello,call back\n", { like = data }).warnings)
  end)

  it("reads times with AM and PM", function()
    local data = read("ampm.csv", { target = "kind" })
    assert.equal("when.hour", data.feature_names[4])
    for row, hour in ipairs { 9, 23 + 81 / 3600, 35 / 60 } do
      expect.close(hour, data.x:get(row, 4), 1e-12)
    end
  end)

  it("asks whether NA is a class", function()
    for _, fragment in ipairs { '"NA" may be a class', "missing", "categorical" } do
      expect.fails(fragment, pacile.data.read(FOLDER .. "region_target.csv", { target = "region" }))
    end
    local data = read("region_target.csv", { target = "region", categorical = "region" })
    assert.same({ "APAC", "EU", "NA" }, data.class_names)
    assert.same({ 3 }, parsed.text("spend,region\n1,NA\n", { like = data }).y:column(1))
    assert.same({ 2, 3 }, read("region_target.csv", { target = "region", missing = "NA" }).x:column(1))
  end)

  it("leaves out and counts the rows whose class or quantity is empty, and keeps those without tags", function()
    local text = "note,v,y\none,1,3\ntwo,2,\nthree,3,4\n"
    for _, options in ipairs { { target = "y" }, { quantity = "y" } } do
      options.text = "note"
      local data = parsed.text(text, options)
      assert.same({ { 1, 3 }, { "one", "three" } }, { data.x:column(1), data.texts })
      parsed.warns("line 3: 1 of the 3 rows", data)
      assert.equal(2, parsed.text(text, { like = data }):size())
      assert.is_nil(parsed.text("note,v,y\none,1,\n", { like = data }).y)
    end
    assert.equal(3, parsed.text(text, { tags = "y" }):size())
    local sparse = "@relation r\n@attribute v real\n@attribute y {a,b}\n@data\n{0 1,1 ?}\n{0 2,1 b}\n3,?\n{0 4}\n"
    assert.same({ { 2 }, { 4 } }, rows(parsed.text(sparse, { target = "y" }).x))
  end)

  it("takes one label on every row of LIBSVM for a class, or for a quantity", function()
    assert.same({ "1", "2" }, parsed.text("1 1:1\n2 1:2\n").class_names)
    assert.same({ "1", "2" }, parsed.text("1 1:1\n2 1:2\n", { tags = "labels" }).label_names)
    assert.truthy(parsed.text((("?"):rep(30):gsub("().", "%1.5 1:1\n"))).quantity_names)
  end)

  it("reads a column of tags, where NA is a tag", function()
    local data = read("tag_column.csv", { tags = "tags", ignore = { "id" } })
    assert.same({ 1.5, 2, 0.5, 4 }, data.x:column(1))
    assert.same({ "NA", "dark blue", "red" }, data.label_names)
    assert.same({ { 0, 1, 1 }, { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 1 } }, rows(data.y))
    assert.same({}, data.warnings)
  end)
end)

describe("the public sets", function()
  -- Rows, features, labels, whether x is sparse, the sum of y and the sum of x.
  for name, known in pairs {
    emotions = { 593, 72, 6, false, 1108, 119051.602171 },
    scene = { 2407, 294, 6, false, 2585, 218148.680153 },
    yeast = { 2417, 103, 14, false, 10241, 15.373083 },
    medical = { 978, 1449, 45, true, 1218, 13101 },
    enron = { 1702, 1001, 53, true, 5750, 143090 },
    ["tmc2007-500"] = { 28596, 500, 22, true, 61708, 648547 },
    bibtex = { 7395, 1836, 159, true, 17762, 507746 },
  } do
    public_sets.spec(it, pending)("reads " .. name, function()
      local data = public_sets.read(name)
      local count, features = data.x:shape()
      local found = { count, features, #data.label_names, data.x:is_sparse(), data.y:sum() }
      assert.same({ table.unpack(known, 1, 5) }, found)
      expect.close(known[6], data.x:sum(), 1e-10)
    end)
  end
end)
