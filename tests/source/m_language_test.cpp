// The language M and its tables, without sources.

#include <thread>

#include "base/files.h"
#include "source/m/library.h"
#include "source/m_fixture.h"

namespace ck::m {
namespace {

using MLanguage = MTest;

std::string repeated(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_F(MLanguage, Expressions) {
  expect_cases(R"m(
1 + 2 * 3 - -4 / 2 ==> 9
{0xFF, 1.5e2, .5, 9007199254740993 + 1, 1 / 0, 0 / 0} ==> {255, 150, 0.5, 9007199254740994, #infinity, #nan}
9223372036854775807 + 1 > 9223372036854775806 / 2 ==> true
"a""b#(tab)#(cr,lf)#(00E9)#(#)(" ==> "a""b#(tab)#(cr)#(lf)é#("
/* a */ 1 // b ==> 1
{null + 1, null & "a", null < 1, null = null, null <> 1, not null, -null} ==> {null, null, null, true, true, null, null}
{true and null, false and null, true or null, null or false, false and error "x"} ==> {null, false, true, null, false}
{1 = 1.0, "a" = "A", 1 = "1", #nan = #nan, {1, {2}} = {1, {2}}, [a = 1, b = 2] = [b = 2, a = 1]}
  ==> {true, false, false, false, true, true}
{"B" < "a", false < true, 2 >= 2, #nan < 1, #date(2024, 1, 1) < #datetime(2024, 1, 1, 0, 0, 1)} ==> {true, true, true, false, true}
1 < "a" !!> We cannot apply operator < to types number and text.
1 + "a" !!> We cannot apply operator + to types number and text. (In the text, line 1, column 3.)
{null ?? 1, 2 ?? error "x"} ==> {1, 2}
if null then 1 else 2 !!> We cannot convert the value null to type logical.
if 1 > 2 then "a" else if 2 > 1 then "b" else "c" ==> "b"
let a = b + 1, b = 2, #"c d" = a * b, unused = error "x" in #"c d" ==> 6
let x = 1 in let x = x + 1 in x ==> 2
let a = {@a, 1}, b = List.Transform({1}, each @b) in {a{0}{0}{1}, List.Count(b{0}{0})} ==> {1, 1}
let x = 1 in [x = x + 1, y = x] ==> [x = 2, y = 2]
let f = (n) => if n = 0 then 1 else n * @f(n - 1) in f(10) ==> 3628800
let f = (n) => f(n) in f(1) !!> The name 'f' wasn't recognized.
let a = 1, b = a + 1, c = b * 2, d = [x = let e = c in {e, () => b}], r = d in {r[x]{0}, r[x]{1}()} ==> {4, 2}
let a = 5, b = a, r = let c = b in [x = c] in r ==> [x = 5]
let f = () => 1, g = () => 1 in {f = f, f = g} ==> {true, false}
let add = (a) => (b) => a + b in add(1)(2) ==> 3
let f = (a as number, optional b as text) as list => {a, b} in {f(1), f(1, "x")} ==> {{1, null}, {1, "x"}}
((a as number) => a)("x") !!> We cannot convert the value "x" to type number.
((a) as text => a)(1) !!> We cannot convert the value 1 to type text.
((a, optional b) => a)() !!> 0 arguments were passed to a function which expects between 1 and 2.
(each [a] + _[b])([a = 1, b = 2]) ==> 3
[Order Date = 1, 2020 Q1 = 2, if = 3, No. = 4][[2020 Q1], [if], [No.]] ==> [2020 Q1 = 2, if = 3, No. = 4]
{[a = 1][b]?, [a = 1][[a], [b]]?, {1}{5}?, null[a]?, [a = error "x", b = 2][b]} ==> {null, [a = 1, b = null], null, null, 2}
[a = 1][b] !!> The field 'b' of the record wasn't found.
{1, 2}{2} !!> There weren't enough elements
{1, 2}{-1}? !!> negative
{1..3, 7, "a".."c", 5..4} ==> {1, 2, 3, 7, "a", "b", "c"}
{1..40000000}{39999999} ==> 40000000
{error "x", 2}{1} ==> 2
[a = 1, b = 2] & [b = 3, c = 4] ==> [a = 1, b = 3, c = 4]
{1} & {2} ==> {1, 2}
try 1 ==> [HasError = false, Value = 1]
try error "no" ==> [HasError = true, Error = [Reason = "Expression.Error", Message = "no", Detail = null]]
try error [Reason = "R", Message = "m", Detail = 5] catch (e) => {e[Reason], e[Detail]} ==> {"R", 5}
{try 1 + "a" otherwise 0, try ... catch () => 2} ==> {0, 2}
error Error.Record("R", "It broke.", 5) !!> It broke. Detail: 5.
Value.Metadata(("a" meta [x = 1]) meta [y = 2]) ==> [x = 1, y = 2]
(1 meta [x = 1]) + 1 ==> 2
{1 is number, null is number, null is nullable number, {} is any, 1 as number} ==> {true, false, true, true, 1}
"a" as number !!> We cannot convert the value "a" to type number.
let t = type nullable text in type table [A b = t, C = Int64.Type, D] ==> type table [A b = nullable text, C = Int64.Type, D = any]
{type {number}, type [a = date, ...], type function (a as text) as any, Value.Type(1) = type number}
  ==> {type {number}, type [a = date, ...], type function, true}
{Type.Is(Int64.Type, type nullable number), Type.Is(type nullable text, type text)} ==> {true, false}
#date(2024, 2, 28) + #duration(2, 0, 0, 0) ==> #date(2024, 3, 1)
#datetime(2024, 1, 2, 6, 0, 0) - #datetime(2024, 1, 1, 0, 0, 0.5) ==> #duration(1, 5, 59, 59.5)
{#time(23, 0, 0) + #duration(0, 2, 0, 0), #date(2024, 1, 1) & #time(1, 2, 3)} ==> {#time(1, 0, 0), #datetime(2024, 1, 1, 1, 2, 3)}
#datetimezone(2024, 1, 1, 12, 0, 0, 2, 0) = #datetimezone(2024, 1, 1, 10, 0, 0, 0, 0) ==> true
{#duration(1, 0, 0, 0) * 1.5, #duration(1, 0, 0, 0) / #duration(0, 6, 0, 0)} ==> {#duration(1, 12, 0, 0), 4}
#date(2023, 2, 29) !!> Month 2 of 2023 has no day 29.
#date(9999, 12, 31) + #duration(1, 0, 0, 0) !!> outside the years 1 to 9999
Value.Add(0.1, 0.2, Precision.Decimal) ==> 0.3
)m");
}

TEST_F(MLanguage, BytesAndJson) {
  expect_cases(R"m(
Json.Document("{""a"": [1, 2.5, null, true, ""\u00e9""], ""b"": 12345678901234567}") ==> [a = {1, 2.5, null, true, "é"}, b = 12345678901234567]
Json.Document("{""a"": }") !!> line 1, column 7
Json.Document(Text.Repeat("[", 100000)) !!> nests more than 1000
Text.FromBinary(Json.FromValue([a = {1, "x""y", #date(2024, 1, 2)}])) ==> "{""a"":[1,""x\""y"",""2024-01-02""]}"
Table.FromRows(Json.Document(Binary.Decompress(Binary.FromText("i45WMlTSUUpUitWJVjICspKUYmMB", BinaryEncoding.Base64), Compression.Deflate)),
  let _t = ((type nullable text) meta [Serialized.Text = true]) in type table [Id = _t, Name = _t])
  ==> #table({"Id", "Name"}, {{"1", "a"}, {"2", "b"}})
Binary.Decompress(#binary({1, 2, 3}), Compression.GZip) !!> damaged
Binary.FromText("a$") !!> is not Base64
{Binary.ToText(#binary({1, 255})), Binary.ToText(Binary.FromText("0aFF", BinaryEncoding.Hex), BinaryEncoding.Hex)} ==> {"Af8=", "0aff"}
{Text.ToBinary("é€", 1252), Text.FromBinary(#binary({255, 254, 233, 0}))} ==> {#binary({233, 128}), "é"}
Text.FromBinary(#binary({10, 233, 32})) !!> Line 2 of the text is not UTF-8
Lines.FromText("a#(cr,lf)b#(lf)#(lf)c#(lf)") ==> {"a", "b", "", "c"}
Uri.BuildQueryString([a = "x y&", b = {"1", "2"}]) ==> "a=x%20y%26&b=1&b=2"
)m");
}

TEST_F(MLanguage, Columns) {
  share("T", R"(#table({"a", "b"}, {{1, "x"}, {2, null}, {3, "y,z"}}))");
  expect_cases(R"m(
{T[a], T{1}, T{[b = "x"]}[a], T{9}?, T{[a = 9]}?, T[[b]]{0}} ==> {{1, 2, 3}, [a = 2, b = null], 1, null, null, [b = "x"]}
(T & T){[a = 1]} !!> matched more than one row
T[A] !!> The column 'A' of the table wasn't found. The table has: a, b.
Table.SelectColumns(T, {"b", "c"}, MissingField.UseNull){0} ==> [b = "x", c = null]
Table.RemoveColumns(T, "c") !!> The column 'c'
Table.RenameColumns(T, {{"a", "b"}, {"b", "a"}}){0} ==> [b = 1, a = "x"]
Table.RenameColumns(T, {"a", "b"}) !!> The column 'b' already exists
Table.ColumnNames(Table.ReorderColumns(#table({"a", "b", "c", "d"}, {}), {"d", "b"})) ==> {"a", "d", "c", "b"}
Table.AddColumn(T, "c", each [b] & "!")[c] ==> {"x!", null, "y,z!"}
Table.AddColumn(T, "c", each Record.FieldCount(_))[c] ==> {2, 2, 2}
Table.AddColumn(T, "c", each if [a] = 2 then error "two" else [a])[c] ==> {1, error "two", 3}
Table.AddColumn(T, "c", each No.Such(1))[a] ==> {1, 2, 3}
Table.AddColumn(T, "c", (row) => Table.RowCount(Table.SelectRows(T, each [a] < row[a])))[c] ==> {0, 1, 2}
Table.SelectRows(Table.AddIndexColumn(T, "i", 10, 5), each [a] > 1)[i] ==> {15, 20}
Table.DuplicateColumn(T, "a", "c"){2} ==> [a = 3, b = "y,z", c = 3]
Table.TransformColumns(T, {{"a", each _ + 1}, {"a", each _ * 2}}, Text.Upper){0} ==> [a = 4, b = "X"]
Table.TransformColumnTypes(#table(4, {{"1.234,5", "31.01.2024", " 7 ", ""}}),
  {{"Column1", type number}, {"Column2", type date}, {"Column3", Int64.Type}, {"Column4", type date}}, "de-DE"){0}
  ==> [Column1 = 1234.5, Column2 = #date(2024, 1, 31), Column3 = 7, Column4 = null]
Table.RemoveRowsWithErrors(Table.TransformColumnTypes(T, {"b", type number}))[a] ==> {2}
Table.SelectRowsWithErrors(Table.TransformColumnTypes(T, {"b", type number}), {"b"})[a] ==> {1, 3}
Table.ReplaceErrorValues(Table.TransformColumnTypes(T, {"b", type number}), {"b", 0})[b] ==> {0, null, 0}
Table.ReplaceValue(T, null, each Text.From([a]), Replacer.ReplaceValue, {"b"})[b] ==> {"x", "2", "y,z"}
Table.ReplaceValue(T, ",", ";", Replacer.ReplaceText, {"b"})[b] ==> {"x", null, "y;z"}
Table.SplitColumn(T, "b", Splitter.SplitTextByDelimiter(","), {"p", "q"})
  ==> #table({"a", "p", "q"}, {{1, "x", null}, {2, null, null}, {3, "y", "z"}})
Table.CombineColumns(#table(3, {{"a", "b", "c"}}), {"Column1", "Column2"}, Combiner.CombineTextByDelimiter("-"), "n"){0} ==> [n = "a-b", Column3 = "c"]
Table.ExpandRecordColumn(#table({"r"}, {{[x = 1]}, {null}}), "r", {"x", "y"}, {"r.x", "r.y"}) ==> #table({"r.x", "r.y"}, {{1, null}, {null, null}})
Table.ExpandListColumn(#table({"l", "k"}, {{{1, 2}, "a"}, {{}, "b"}, {null, "c"}}), "l")
  ==> #table({"l", "k"}, {{1, "a"}, {2, "a"}, {null, "b"}, {null, "c"}})
Table.ExpandTableColumn(#table({"k", "t", "z"}, {{1, T, 7}, {2, Table.FirstN(T, 0), 8}}), "t", {"a", "c"})
  ==> #table({"k", "a", "c", "z"}, {{1, 1, null, 7}, {1, 2, null, 7}, {1, 3, null, 7}, {2, null, null, 8}})
Table.ColumnNames(Table.PromoteHeaders(#table(5, {{"a", "a", null, 1, true}}))) ==> {"a", "a_1", "Column3", "1", "Column5"}
Table.PromoteHeaders(Table.DemoteHeaders(T)) = T ==> true
Table.FromList({"a,b", "c"}) ==> #table({"Column1", "Column2"}, {{"a", "b"}, {"c", null}})
Table.FromList({"a,b"}, null, {"x"})[x]{0} !!> more columns in the result than expected
Table.FromRecords({[a = 1, b = 2], [b = 3]}, null, MissingField.UseNull) ==> #table({"a", "b"}, {{1, 2}, {null, 3}})
Table.FromColumns({{1, 2}, {3}}) ==> #table({"Column1", "Column2"}, {{1, 3}, {2, null}})
#table({"a"}, {{1, 2}}){0}[a] !!> Row 1 has 2 values, but the table has 1 columns.
{Table.ToRows(T){0}, Table.ToColumns(T){0}, Table.ToRecords(T){0}} ==> {{1, "x"}, {1, 2, 3}, [a = 1, b = "x"]}
Record.FromTable(Record.ToTable([p = 1, q = 2])) ==> [p = 1, q = 2]
)m");
}

TEST_F(MLanguage, Rows) {
  share("T", R"(#table({"k", "v"}, {{"b", 1}, {"a", null}, {"B", 3}, {"b", 4}}))");
  share("U", R"(#table({"k", "w"}, {{"b", 10}, {"c", 20}, {"b", 30}}))");
  share("Merge", R"((kind) => Table.NestedJoin(T, "k", U, {"k"}, "u", kind))");
  share("Flat", R"((t) => Table.ToRows(Table.ExpandTableColumn(t, "u", {"w"})[[v], [w]]))");
  share("Big", R"(Table.FromList({1..20000}, Splitter.SplitByNothing(), {"n"}))");
  expect_cases(R"m(
Table.SelectRows(T, each [v] > 1)[v] ==> {3, 4}
Table.SelectRows(T, each [v])[v] !!> We cannot convert the value 1 to type logical. (In Table.SelectRows in the text
{Table.FirstN(T, 2)[v], Table.Skip(T, each [k] <> "B")[v], Table.LastN(T, 1)[v], Table.Range(T, 1, 2)[v]} ==> {{1, null}, {3, 4}, {4}, {null, 3}}
{Table.InsertRows(T, 1, {[k = "n", v = 9]})[v], Table.RemoveRows(T, 1, 2)[v]} ==> {{1, 9, null, 3, 4}, {1, 4}}
{Table.AlternateRows(T, 1, 2, 1)[v], Table.RemoveMatchingRows(T, {[k = "b"]})[v], Table.Contains(T, [v = 2])} ==> {{1, 4}, {null, 3}, false}
Table.SingleRow(T) !!> exactly one row
Table.InsertRows(T, 5, {}) !!> fewer than the 5 rows
Table.Sort(T, {{"k", Order.Descending}, "v"})[v] ==> {1, 4, null, 3}
{Table.Sort(T, each -[v])[v], Table.Max(T, "v")[k]} ==> {{null, 4, 3, 1}, "b"}
{Table.Distinct(T, {"k"})[v], Table.Distinct(T, {"k", Comparer.OrdinalIgnoreCase})[v]} ==> {{1, null, 3}, {1, null}}
{Table.FillDown(T, {"v"})[v], Table.FillUp(T, {"v"})[v]} ==> {{1, 1, 3, 4}, {1, 3, 3, 4}}
Table.Combine({Table.FirstN(T, 1), Table.FirstN(U, 1)}) ==> #table({"k", "v", "w"}, {{"b", 1, null}, {"b", null, 10}})
Table.Group(T, "k", {{"n", each Table.RowCount(_)}, {"s", each List.Sum([v]), type number}})
  ==> #table({"k", "n", "s"}, {{"b", 2, 5}, {"a", 1, null}, {"B", 1, 3}})
Table.Group(T, {"k"}, {"all", each _}){0}[all] ==> #table({"k", "v"}, {{"b", 1}, {"b", 4}})
Table.Group(T, "k", {"n", Table.RowCount}, GroupKind.Local, Comparer.OrdinalIgnoreCase)[n] ==> {1, 1, 2}
Table.ToRows(Table.Join(T, "k", U, "k")) ==> {{"b", 1, 10}, {"b", 1, 30}, {"b", 4, 10}, {"b", 4, 30}}
Flat(Merge(JoinKind.FullOuter)) ==> {{1, 10}, {1, 30}, {null, null}, {3, null}, {4, 10}, {4, 30}, {null, 20}}
{Flat(Merge(JoinKind.LeftAnti)), Flat(Merge(JoinKind.RightAnti))} ==> {{{null, null}, {3, null}}, {{null, 20}}}
List.AllTrue(List.Transform({0..7}, each Flat(Merge(_)) = Flat(Table.Buffer(Merge(_))))) ==> true
Table.Pivot(Table.AddColumn(T, "g", each 1), {"a", "b", "c"}, "k", "v", List.Count) ==> #table({"g", "a", "b", "c"}, {{1, 1, 2, 0}})
Table.Pivot(T, {"b"}, "k", "v"){0}[b] !!> There are 2 values for one cell.
Table.UnpivotOtherColumns(#table({"k", "x", "y"}, {{1, 2, null}, {3, 4, 5}}), {"k"}, "n", "v")
  ==> #table({"k", "n", "v"}, {{1, "x", 2}, {3, "x", 4}, {3, "y", 5}})
Table.ToRows(Table.Transpose(U)) ==> {{"b", "c", "b"}, {10, 20, 30}}
{Table.RowCount(Table.Repeat(T, 3)), Table.RowCount(Table.Repeat(T, 0))} ==> {12, 0}
{Table.Range(Big, 4095, 2)[n], Table.AddIndexColumn(Big, "i"){19999}[i], Table.ReverseRows(Big){0}[n]} ==> {{4096, 4097}, 19999, 20000}
Table.RowCount(Table.Join(Big, "n", Table.Combine({Big, Big}), "n")) ==> 40000
List.Sum(Table.ExpandListColumn(#table({"l"}, {{{1..9000}}, {{1..10}}}), "l")[l]) ==> 40504555
List.Sum(Table.AddColumn(Big, "m", each Big{[n = [n]]}[n] - Big{[n] - 1}[n])[m]) ==> 0
)m");
}

TEST_F(MLanguage, RepeatedKeys) {
  share("Mixed", R"(#table({"k", "n"}, {{1, 1}, {"1", 2}, {1.0, 3}, {null, 4}, {#nan, 5}, {0.5, 6}, {#nan, 7},
                                        {Decimal.From("1.00"), 8}, {null, 9}, {Decimal.From("0.5"), 10}}))");
  share("Many", R"(Table.FromColumns({List.Transform({0..9999}, each Number.Mod(_, 3)), {0..9999}}, {"k", "n"}))");
  share("Spread", R"((f) => List.Count(List.Distinct(List.Transform(Table.AddColumn(Many, "r", f)[r],
                                                                    each if _ is list then _{0} else _))))");
  expect_cases(R"m(
Table.Distinct(Mixed, "k")[n] ==> {1, 2, 4, 5, 6}
Table.Group(Mixed, "k", {"s", each List.Sum([n])})[s] ==> {12, 2, 13, 12, 16}
Table.Sort(Mixed, "k")[n] ==> {4, 9, 5, 7, 6, 10, 1, 3, 8, 2}
Table.Sort(Mixed, {"k", Order.Descending})[n] ==> {2, 1, 3, 8, 6, 10, 5, 7, 4, 9}
Table.FirstN(Table.Sort(Many, {"k", {each [n], Order.Descending}}), 2)[n] ==> {9999, 9996}
Table.Sort(Table.FirstN(Many, 0), "k")[n] ==> {}
Table.RowCount(Table.Distinct(Table.AddColumn(Many, "h", each Number.IntegerDivide([n], 5000)), {"k", "h"})) ==> 6
List.Sum(Table.AddColumn(Many, "d", each [k] * 2)[d]) ==> 19998
Table.RowCount(Table.SelectRowsWithErrors(Table.AddColumn(Many, "e", each if [k] = 1 then error "x" else 0))) ==> 3333
{Spread(each [k] + Number.Random()) > 9000, Spread(each {Number.Random()}) > 9000, Spread(each [k])} ==> {true, true, 3}
List.Distinct(Table.TransformColumns(Table.Repeat(#table({"z"}, {{0}, {-1 / #infinity}}), 50), {"z", each 1 / _})[z]) ==> {#infinity, -#infinity}
)m");
}

TEST_F(MLanguage, SyntaxErrorsGiveThePlace) {
  const auto fault = [](std::string_view text) { return error_of([&] { check_syntax(text); }); };
  EXPECT_EQ(fault("let\n  a = 1\n  b = 2\nin b"),
            "M syntax error at line 3, column 3: expected ',' or 'in', found 'b'.");
  EXPECT_THAT(fault("{\"é\", \"a}"), HasSubstr("column 7: the text is never closed"));
  EXPECT_THAT(fault("[a = 1, a = 2]"), HasSubstr("'a' is defined more than once"));
  EXPECT_THAT(fault("\"#(x)\""), HasSubstr("unknown escape"));
  EXPECT_THAT(fault("if 1 then 2"), HasSubstr("expected 'else', found the end"));
  EXPECT_THAT(fault("1 /* 2"), HasSubstr("comment is never closed"));
  EXPECT_THAT(fault(""), HasSubstr("expected an expression"));
}

TEST_F(MLanguage, ErrorsNameTheExpressionAndTheStep) {
  share("Rates", "let\n  Source = {1},\n  Total = Text.Upper(Source)\nin Total");
  share("A", "B");
  share("B", "let x = A in x");
  expect_cases(R"m(
Rates !!> to type text. (In Text.Upper in the step 'Total' of the expression 'Rates', line 3, column 11.)
A !!> cyclic reference was encountered during evaluation: 'A' -> 'B' -> 'x' -> 'A'.
try Table.SelectRow(1) otherwise 0 !!> The name 'Table.SelectRow' wasn't recognized.
AzureStorage.Blobs("x") !!> The connector AzureStorage.Blobs is not supported.
Csv.Document("a", [Delimeter = ";"]) !!> The option 'Delimeter' is not supported.
)m");
}

TEST_F(MLanguage, NothingOverflowsTheStack) {
  EXPECT_THAT(show(repeated("(", 100'000) + "1"), HasSubstr("nests more than 1000"));
  EXPECT_THAT(show("1" + repeated("+1", 500'000)), HasSubstr("too deeply"));
  EXPECT_EQ(show(repeated("if false then 0 else ", 3000) + "1"), "1");
#ifndef __SANITIZE_ADDRESS__  // Its stack frames are several times as large.
  EXPECT_EQ(show("let f = (n) => if n = 0 then 0 else 1 + @f(n - 1) in f(1000)"), "1000");
#endif
  expect_cases(R"m(
let f = (n) => 1 + @f(n + 1) in try f(0) otherwise 0 !!> recurses too deeply
let l = {@l} in l = l !!> too deeply
List.Count(List.Accumulate({1..200000}, {}, (all, n) => {all})) ==> 1
List.Accumulate({1..2000}, #table({"a"}, {}), (t, n) => Table.Skip(t, 1)) !!> more than 1000 steps
{1..1000000000000} !!> the limit is 50000000
)m");
}

TEST_F(MLanguage, CancellationStopsEndlessWork) {
  share("Same", R"(Table.FromColumns({List.Repeat({1}, 20000)}))");
  share("Twice", R"((t) => Table.Join(t, "Column1", Same, "Column1"))");
  for (const char* text : {"try Table.RowCount(Twice(Twice(Same))) otherwise 0",
                           "let l = List.Accumulate({1..60}, {}, (all, n) => {all, all}) in l = l",
                           "let f = (n) => if n = 0 then 0 else @f(n - 1) + @f(n - 1) in f(60)"}) {
    Job own;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      own.cancellation.cancel();
    });
    EXPECT_EQ(error_of([&] { Evaluator(section, {}, {}, own).show(text); }), "The operation was cancelled.") << text;
  }
}

TEST_F(MLanguage, ThreadsShareOneValueAndFindCycles) {
  share("Drawn", "List.Sum(List.Transform({1..2000}, each Number.Random()))");
  share("A", "List.Sum({1..50000}) + B");
  share("B", "List.Sum({1..50000}) + A");
  Evaluator shared = evaluator();
  std::vector<std::string> values(4);
  std::vector<std::string> errors(4);
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < values.size(); ++i) {
      threads.emplace_back([&, i] {
        values[i] = shared.show("Drawn");
        errors[i] = error_of([&] { shared.show(i % 2 == 0 ? "A" : "B"); });
      });
    }
  }
  EXPECT_THAT(values, testing::Each(values.front()));
  EXPECT_THAT(errors, testing::Each(testing::AnyOf(HasSubstr("'A' -> 'B' -> 'A'"), HasSubstr("'B' -> 'A' -> 'B'"))));
}

TEST_F(MLanguage, LoadsConvertToTheModelsTypes) {
  using enum DataType;
  EXPECT_EQ(load(R"(#table({"a", "B", "c", "d"}, {{"7", 1.23456, #date(2024, 1, 2), 5}, {2.0, "", "1/3/2024", true}}))",
                 {{"a", Integer}, {"b", Decimal}, {"c", DateTime}, {"d", Text}}),
            "7|1.2346|2024-01-02|5; 2|null|2024-01-03|true");
  EXPECT_THAT(
      load(
          R"(let S = #table({"a"}, {{"1"}, {"x"}}), Typed = Table.TransformColumnTypes(S, {"a", Int64.Type}) in Typed)",
          {{"a", Integer}}),
      AllOf(HasSubstr("The column 'a' has an error in row 2 of the partition 'P'"), HasSubstr("x"),
            HasSubstr("step 'Typed'")));
  EXPECT_THAT(load(R"(#table({"a"}, {{{1}}}))", {{"a", Text}}), HasSubstr("A value of type list"));
  EXPECT_THAT(load(R"(#table({"a"}, {}))", {{"z", Text}}),
              HasSubstr("The column 'z' does not exist in the result of the partition 'P', which has: a."));
  EXPECT_THAT(load("1", {}), HasSubstr("is of type number, but a table is needed"));
  EXPECT_EQ(load(R"(#table(2, {{null, ""}}))", {{"Column1", Integer}, {"Column2", Text}}), "null|");
  EXPECT_THAT(events.at(0).text, HasSubstr("1 is blank in every column"));
}

TEST_F(MLanguage, TheClosureHasWhatTheTextReads) {
  section.sources.push_back(
      {.name = "Db", .protocol = "tds", .address = {{"server", "one"}}, .credential = {{"Password", "secret"}}});
  share("A", "B + 1");
  share("B", "Db");
  share("C", "1");
  const std::string before = closure_of(section, "let C = 2 in A + C");
  EXPECT_THAT(before, Not(HasSubstr("secret")));
  section.expressions.back().expression = "2";
  EXPECT_EQ(closure_of(section, "let C = 2 in A + C"), before);
  section.sources.front().address["server"] = "two";
  EXPECT_NE(closure_of(section, "let C = 2 in A + C"), before);
  EXPECT_EQ(closure_of(section, "A +"), "");
}

TEST_F(MLanguage, TheManualListsEveryFunction) {
  std::map<std::string, std::vector<std::string>> families;
  for (const auto& [name, function] : Library::standard().functions()) {
    const std::size_t point = name.find('.');
    if (point != std::string::npos) families[name.substr(0, point)].push_back(name.substr(point + 1));
  }
  std::string table;
  for (const auto& [family, names] : families) table += ck::format("| `{}` | {} |\n", family, join(names, ", "));
  EXPECT_TRUE(read_file("docs/m-functions.md").ends_with("|---|---|\n" + table)) << "It must end with:\n" << table;
}

}  // namespace
}  // namespace ck::m
