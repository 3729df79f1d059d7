# Builds a tabular model from nothing and changes it. After each save, what TOM holds must be what the server does.
using namespace Microsoft.AnalysisServices.Tabular
param($Folder)
. "$PSScriptRoot/Common.ps1"

$server = Open-Tom
$database = [Database]@{ Name = 'Built'; ID = 'Built'; CompatibilityLevel = 1600; Model = [Model]::new() }
$model = $database.Model

function Save {
    $null = $model.SaveChanges()
    Expect-Same (Get-Definition $database -Whole) (Get-Definition (Open-Tom).Databases['Built'] -Whole)
}

function New-Partition($Name, $File, $Condition = 'true') {
    $rows = "Table.PromoteHeaders(Csv.Document(File.Contents(""$Folder/$File"")))"
    [Partition]@{ Name = $Name; Source = [MPartitionSource]@{ Expression = "Table.SelectRows($rows, each $Condition)" } }
}

function Add-Table($Name, $Columns) {
    $table = [Table]@{ Name = $Name }
    foreach ($column in $Columns.Keys) {
        $table.Columns.Add([DataColumn]@{ Name = $column; SourceColumn = $column; DataType = $Columns[$column] })
    }
    $model.Tables.Add($table)
    $table
}

$product = Add-Table Product ([ordered]@{ id = 'Int64'; name = 'String' })
$product.Partitions.Add((New-Partition All product.csv))
$sales = Add-Table Sales ([ordered]@{ product = 'Int64'; amount = 'Decimal' })
$sales.Partitions.Add((New-Partition Old sales.csv '[period] < "202410"'))
$sales.Measures.Add([Measure]@{ Name = 'Total'; Expression = 'SUM(Sales[amount]) // of [amount]' })
$model.Relationships.Add([SingleColumnRelationship]@{
    Name = 'Sold'; FromColumn = $sales.Columns['product']; ToColumn = $product.Columns['id']
})
$null = $server.Databases.Add($database)
$database.Update('ExpandFull')
Expect $sales.Partitions['Old'].State NoData
$model.RequestRefresh('Full')
Save
Expect $sales.Partitions['Old'].State Ready
$connection = Open-Adomd Built
Expect (Invoke-Query $connection 'EVALUATE SUMMARIZECOLUMNS(Product[id], "x", [Total]) ORDER BY [x]') '1,1;2,10'

# A new object is refreshed in the save that creates it.
$sales.Partitions.Add((New-Partition New sales.csv '[period] = "202410"'))
$sales.Partitions['New'].RequestRefresh('DataOnly')
$sales.Columns.Add([CalculatedColumn]@{ Name = 'Twice'; Expression = '[amount] * 2' })
$kinds = [Table]@{ Name = 'Kinds' }
$kinds.Partitions.Add([Partition]@{ Name = 'Kinds'; Source = [CalculatedPartitionSource]@{ Expression = 'ROW("n", 7)' } })
$model.Tables.Add($kinds)
$model.RequestRefresh('Calculate')
Save
Expect $sales.Columns['Twice'].DataType Decimal
Expect (Invoke-Query $connection 'EVALUATE ROW("a", SUM(Sales[Twice]), "b", SUM(Kinds[n]))') '222,7'

$kinds.Columns['n'].FormatString = '0'
$sales.Measures['Total'].KPI = [KPI]@{ TargetExpression = '[Total] + 1' }
$sales.Measures['Total'].Annotations.Add([Annotation]@{ Name = 'Note'; Value = '<a> & b' })
$culture = [Culture]@{ Name = 'de-DE' }
$model.Cultures.Add($culture)
$culture.ObjectTranslations.SetTranslation($sales.Measures['Total'], 'Caption', 'Summe')
$culture.ObjectTranslations.SetTranslation($sales.Columns['Twice'], 'Description', 'Doppelt')
$perspective = [Perspective]@{ Name = 'Few' }
$perspective.PerspectiveTables.Add([PerspectiveTable]@{ Table = $sales })
$perspective.PerspectiveTables[0].PerspectiveColumns.Add([PerspectiveColumn]@{ Column = $sales.Columns['Twice'] })
$model.Perspectives.Add($perspective)
$role = [ModelRole]@{ Name = 'Small'; ModelPermission = 'Read' }
$role.TablePermissions.Add([TablePermission]@{ Table = $sales; FilterExpression = 'Sales[amount] < 50' })
$model.Roles.Add($role)
$product.Columns['name'].SortByColumn = $product.Columns['id']
Save

# Formulas follow, and the rows stay.
$sales.RequestRename("Shop's sales")
Save
$sales.Columns['amount'].RequestRename('Net')
Save
Expect $sales.Measures['Total'].Expression "SUM('Shop''s sales'[Net]) // of [amount]"
Expect $sales.Columns['Twice'].Expression '[Net] * 2'
Expect (Invoke-Query $connection 'EVALUATE {[Total]}') 111
Expect (Invoke-Query (Open-Adomd 'Built;Roles=Small') 'EVALUATE {[Total]}') 11

$sales.Partitions['Old'].RequestMerge([Partition[]] @($sales.Partitions['New']))
Save
Expect $sales.Partitions.Count 1
Expect (Invoke-Query $connection 'EVALUATE {[Total]}') 111

$culture.ObjectTranslations.SetTranslation($sales.Measures['Total'], 'Caption', 'Gesamt')
$product.Columns['name'].SortByColumn = $null
$sales.Measures['Total'].KPI = $null
$null = $sales.Columns.Remove('Twice')
$null = $model.Tables.Remove('Kinds')
Save
Expect $perspective.PerspectiveTables[0].PerspectiveColumns.Count 0
Expect ($culture.ObjectTranslations | ForEach-Object Value) Gesamt

# A save is whole or not at all.
$sales.Measures['Total'].Expression = '0'
$sales.Partitions.Add((New-Partition Lost missing.csv))
$sales.Partitions['Lost'].RequestRefresh('Full')
Expect-Error { $model.SaveChanges() } missing.csv
$model.UndoLocalChanges()
Expect (Invoke-Query $connection 'EVALUATE {[Total]}') 111

$server.BeginTransaction()
$sales.RequestRefresh('ClearValues')
$null = $model.SaveChanges()
Expect $sales.Partitions['Old'].State NoData
Expect (Invoke-Query $connection 'EVALUATE {[Total]}') 111
$server.RollbackTransaction()
$server.BeginTransaction()
$sales.Measures.Add([Measure]@{ Name = 'Lines'; Expression = "COUNTROWS('Shop''s sales')" })
$null = $model.SaveChanges()
$server.CommitTransaction()
Expect (Invoke-Query $connection 'EVALUATE {[Lines]}') 3

# Another client's change arrives with the next save.
$other = (Open-Tom).Databases['Built'].Model
$other.Tables['Product'].Description = 'Theirs'
$null = $other.SaveChanges()
$sales.Description = 'Ours'
Save
Expect ($product.Description, $sales.Description) 'Theirs Ours'

# TOM works a policy's partitions out itself.
foreach ($name in 'RangeStart', 'RangeEnd') {
    $text = '#datetime(2024, 1, 1, 0, 0, 0) meta [IsParameterQuery = true, Type = "DateTime"]'
    $model.Expressions.Add([NamedExpression]@{ Name = $name; Kind = 'M'; Expression = $text })
}
$dated = Add-Table Dated @{ amount = 'Decimal' }
$month = '#datetime(2024, Number.FromText(Text.End([period], 2)), 1, 0, 0, 0)'
$dated.Partitions.Add((New-Partition Whole sales.csv "[period] <> ""999999"" and $month >= RangeStart and $month < RangeEnd"))
$dated.RefreshPolicy = [BasicRefreshPolicy]@{
    RollingWindowGranularity = 'Month'; RollingWindowPeriods = 1; IncrementalGranularity = 'Month'; IncrementalPeriods = 1
    SourceExpression = $dated.Partitions[0].Source.Expression
}
Save
$dated.RequestRefresh('Full', [datetime] '2024-10-15')
Save
Expect (Invoke-Query $connection 'EVALUATE {SUM(Dated[amount])}') 110

$database.Description = 'Made by TOM'
$database.Name = 'Renamed'
$database.Update()
Expect (Open-Tom).Databases['Built'].Description 'Made by TOM'
Expect (Invoke-Query (Open-Adomd Renamed) 'EVALUATE {[Total]}') 111
$database.Drop()
Expect (Open-Tom).Databases.Contains('Built') False
