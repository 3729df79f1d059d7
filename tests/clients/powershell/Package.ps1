# A package as they are published, which commits each step. The source has changed since the last load.
. "$PSScriptRoot/Common.ps1"

$server = [Microsoft.AnalysisServices.Server]::new()
$server.Connect($ConnectionString.Replace('Data Source=', 'Data Source = '))
$database = $server.Databases['Shop']
$cube = $database.Cubes['Retail']
$partitions = $cube.MeasureGroups['Sales'].Partitions
$connection = Open-Adomd Shop
function Get-Total { Invoke-Query $connection 'SELECT Measures.Amount ON 0 FROM Retail' }

$cube.Dimensions | ForEach-Object { $_.Dimension.Process('ProcessUpdate') }
$partitions['Undated'].Process('ProcessFull')
'Sales 202409', 'Sales 202410' | ForEach-Object { $partitions[$_].Process('ProcessData') }
Expect (Get-Total) 2221
$partitions | ForEach-Object { $_.Process('ProcessDefault') }
Expect (Get-Total) 2221

$untouched = $database.Dimensions['Account'].LastProcessed.Ticks
$cube.Dimensions | ForEach-Object { $_.Dimension.Process('ProcessFull') }
Expect-Error { Get-Total } 'not processed'
$partitions | ForEach-Object { $_.Process('ProcessFull') }
Expect (Get-Total) 2222
$database.Refresh($true)
Expect ($cube.State, $database.Cubes['Finance'].State, $database.Dimensions['Account'].State) 'Processed Unprocessed Processed'
Expect $database.Dimensions['Account'].LastProcessed.Ticks $untouched

$results = $server.Execute('<Backup xmlns="http://schemas.microsoft.com/analysisservices/2003/engine"><Object><DatabaseID>Nowhere</DatabaseID></Object><File>x.abf</File></Backup>')
Expect $results.ContainsErrors True
Expect-Error { Assert-Success $results } Nowhere
