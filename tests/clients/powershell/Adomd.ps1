using namespace Microsoft.AnalysisServices.AdomdClient
. "$PSScriptRoot/Common.ps1"

$cube = Open-Adomd Shop
Expect $cube.Database Shop
Expect ($cube.Cubes['Retail'].Measures | ForEach-Object Name) Amount
Expect ($cube.Cubes['Retail'].Dimensions['Product'].Hierarchies['Product'].Levels[1].GetMembers() | ForEach-Object Caption) 'Bike Cap & <Hat>'

$query = 'SELECT Measures.Amount ON 0, Product.Product.Children ON 1 FROM Retail'
Expect (Invoke-Query $cube $query) 'Bike,1101;Cap & <Hat>,10'
$cells = [AdomdCommand]::new($query, $cube).ExecuteCellSet()
Expect $cells.Axes[1].Set.Tuples[1].Members[0].Caption 'Cap & <Hat>'
Expect ($cells.Cells | ForEach-Object Value) '1101 10'

$command = [AdomdCommand]::new('SELECT FROM Retail WHERE StrToMember(@Product)', $cube)
$null = $command.Parameters.Add([AdomdParameter]::new('Product', '[Product].[Product].&[2]'))
Expect $command.ExecuteCellSet().Cells[0].Value 10

$restrictions = [AdomdRestrictionCollection]::new()
$null = $restrictions.Add('CUBE_NAME', 'Retail')
Expect $cube.GetSchemaDataSet('MDSCHEMA_MEASURES', $restrictions).Tables[0].Rows[0].MEASURE_NAME Amount
Expect ($cube.GetSchemaDataSet([AdomdSchemaGuid]::Catalogs, $null).Tables[0].Rows | ForEach-Object CATALOG_NAME) 'Shop Store'

$model = Open-Adomd Store
$command = [AdomdCommand]::new('EVALUATE ROW("a", [Total] + @More, "b", dt"2024-10-11", "c", BLANK()) EVALUATE {"x"}', $model)
$null = $command.Parameters.Add([AdomdParameter]::new('More', 5))
$reader = $command.ExecuteReader()
Expect $reader.Read() True
Expect ($reader.GetName(0), $reader.GetDecimal(0), $reader.GetDateTime(1).Day, $reader.IsDBNull(2)) '[a] 1116 11 True'
Expect $reader.NextResult() True
Expect (Read-Rows $reader) x
$reader.Close()

Expect-Error { Invoke-Query $cube 'SELECT {} ON 0 FORM Retail' } 'AdomdErrorResponseException: MDX syntax error at line 1'
Expect-Error { Invoke-Query $model 'EVALUATE Missing' } Missing
Expect-Error { Open-Adomd Nowhere } Nowhere

# A query that would run for hours.
$endless = [AdomdCommand]::new('EVALUATE {SUMX(GENERATESERIES(1, 1000000), VAR n = [Value] RETURN SUMX(GENERATESERIES(1, 1000000), MOD([Value], n)))}', $model)
$worker = [powershell]::Create().AddScript({ param($Command) try { $Command.ExecuteReader() } catch { "$_" } }).AddArgument($endless)
$running = $worker.BeginInvoke()
while (-not (Invoke-Query $cube 'SELECT SESSION_LAST_COMMAND FROM $System.DISCOVER_SESSIONS').Contains('SUMX')) { Start-Sleep -Milliseconds 20 }
$endless.Cancel()
Expect ($worker.EndInvoke($running) -join '').Contains('cancelled') True
Expect (Invoke-Query $model 'EVALUATE {[Total]}') 1111
