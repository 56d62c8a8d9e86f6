---@meta

---@class pacile.data
---@field missing number the value of a missing cell. It is a NaN, so test for it with `value ~= value`

---A column's name, or its position, which is negative from the right.
---@alias pacile.ColumnName string|integer

---@alias pacile.ColumnNames pacile.ColumnName|pacile.ColumnName[]

---Give at most one of `target`, `quantity`, `tags`, `labels` and `xml`.
---@class pacile.ReadOptions
---@field target? pacile.ColumnName the column that holds each row's class
---@field quantity? pacile.ColumnNames columns of numbers to predict
---@field tags? pacile.ColumnName the column that lists each row's labels
---The columns of labels, by name, or as a count from the left (3) or the right (-3). A count passes over ignored and
---unnamed columns.
---@field labels? string[]|integer
---@field xml? string|false Mulan's XML, as a file name or as the text; by default the one beside an ARFF file
---The columns of another model's predictions, shaped as the answers are. `certify` then learns nothing.
---@field predicted? pacile.ColumnNames
---Its score for the positive class, or for the goal `error` how sure it is; or a column for each class, in order.
---@field score? pacile.ColumnNames
---@field row_loss? pacile.ColumnName the column of its loss on each row, in place of answers and predictions
---@field by? pacile.ColumnName the column that names each row's subgroup: a feature, or `target`
---@field order? string[] all the classes of `target`, lowest first
---@field like? pacile.Data|pacile.Model the data set or model whose columns to follow
---The column that names each row's group, such as its patient. With false, the reader looks for none.
---@field groups? pacile.ColumnName|false
---The column of each row's time, or true for the order of the rows. With false, the reader looks for none.
---@field time? pacile.ColumnName|boolean
---@field text? pacile.ColumnNames columns of free text
---@field dates? pacile.ColumnNames columns of dates
---@field date_format? string how dates are spelt, as in `strptime`, such as "%d/%m/%Y"
---@field sequence? pacile.ColumnName the column whose value joins consecutive rows into a sequence
---The column whose value joins records into one row of items. By default that is LIBSVM's `qid` or a `.query` file,
---unless the answers or the unit are named. True asks for those, and false keeps the records apart.
---@field query? pacile.ColumnName|boolean
---@field pair? pacile.ColumnName[] for a matching, the two columns that name the members of each record's pair
---@field ignore? pacile.ColumnNames columns to leave out
---@field keep? pacile.ColumnNames columns to use although they look like identifiers, groups or the answer
---@field categorical? pacile.ColumnNames columns of categories or classes, even if they look like numbers
---@field missing? string|string[] the texts that mark a missing cell, in place of the usual ones
---By default, it follows from the content and the extension.
---@field format? "arff"|"csv"|"tsv"|"jsonl"|"json"|"libsvm"|"fasttext"|"conll"|"conllu"
---@field separator? string the mark between cells, or "tab" or "space"
---@field tag_separator? string the mark between tags; by default a comma, semicolon or bar
---@field decimal? "."|"," the decimal mark
---@field quote? boolean false if double quotes are plain text, and true if they never are
---@field encoding? string a name that `iconv -l` lists, such as "CP1251" or "GBK"
---@field header? boolean whether the first row names the columns
---@field skip? integer the number of lines before the header
---@field progress? pacile.ProgressFunction is told the bytes read

---@class pacile.ParseOptions: pacile.ReadOptions
---@field name? string stands for the file in messages

---@class pacile.BatchOptions: pacile.ReadOptions
---@field rows? integer the rows in a batch; 10,000 by default

---@class pacile.split
---Splits uniformly at random, into the training set, the test set and their row numbers.
---@field random fun(data: pacile.Data, options?: pacile.SplitOptions): pacile.Data, pacile.Data, pacile.Fold
---As `random`, but each label keeps its share. The rarest label's rows are shared out first.
---@field stratified fun(data: pacile.Data, options?: pacile.SplitOptions): pacile.Data, pacile.Data, pacile.Fold
---As `random`, but each group stays in one part.
---@field grouped fun(data: pacile.Data, options?: pacile.GroupSplitOptions): pacile.Data, pacile.Data, pacile.Fold
---Random folds that test every row once, and differ in size by at most one row.
---@field random_folds fun(data: pacile.Data, options?: pacile.FoldOptions): pacile.Fold[]
---As `random_folds`, but each label keeps its share.
---@field stratified_folds fun(data: pacile.Data, options?: pacile.FoldOptions): pacile.Fold[]
---Folds of whole groups.
---@field grouped_folds fun(data: pacile.Data, options?: pacile.GroupFoldOptions): pacile.Fold[]

---@class pacile.SplitOptions
---@field test_share? number 0.25 by default. Each side gets at least one row
---@field seed? integer 1 by default

---@class pacile.GroupSplitOptions: pacile.SplitOptions
---@field groups? pacile.Groups in place of the data set's own

---@class pacile.FoldOptions
---@field k? integer the number of folds; 5 by default
---@field seed? integer 1 by default

---@class pacile.GroupFoldOptions: pacile.FoldOptions
---@field groups? pacile.Groups in place of the data set's own

---@class pacile.metrics
---@field hamming_loss fun(z: pacile.Rows, y: pacile.Rows): number the share of wrong cells
---@field subset_accuracy fun(z: pacile.Rows, y: pacile.Rows): number the share of rows with every label right
---@field micro_f1 fun(z: pacile.Rows, y: pacile.Rows): number 2TP/(2TP + FP + FN), over all cells
---@field macro_f1 fun(z: pacile.Rows, y: pacile.Rows): number the mean of the labels' F1
---@field example_f1 fun(z: pacile.Rows, y: pacile.Rows): number the mean of the rows' F1
---@field micro_jaccard fun(z: pacile.Rows, y: pacile.Rows): number TP/(TP + FP + FN), over all cells
---@field macro_jaccard fun(z: pacile.Rows, y: pacile.Rows): number the mean of the labels' Jaccard indices
---@field example_jaccard fun(z: pacile.Rows, y: pacile.Rows): number the mean of the rows' Jaccard indices

---@class pacile.CrossValidationOptions
---A list of folds, or a number of random ones that keep groups whole; 5 by default.
---@field folds? integer|pacile.Fold[]
---@field seed? integer for the random folds
---@field metric? fun(model: any, test: pacile.Data): number by default, `model:risk(test)`
---@field progress? pacile.ProgressFunction is called after each fit

---@class pacile.GridSearchOptions: pacile.CrossValidationOptions
---@field grid table<string, any[]> the values of each setting. Names go in order, and the last varies fastest
---@field fixed? table settings that every learner gets
---@field maximize? boolean whether a higher `metric` is better. A tie goes to the first
