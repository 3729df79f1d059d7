using namespace Microsoft.AnalysisServices.AdomdClient
. "$PSScriptRoot/Common.ps1"

$connection = Open-Adomd Shop
foreach ($statement in
    'CREATE MINING STRUCTURE Sales (Period LONG KEY, Product LONG DISCRETE, Amount DOUBLE DISCRETIZED) WITH HOLDOUT (1 CASES)',
    'ALTER MINING STRUCTURE Sales ADD MINING MODEL Bayes (Period, Amount, Product PREDICT) USING Microsoft_Naive_Bayes (MAXIMUM_STATES = 10)',
    "INSERT INTO MINING STRUCTURE Sales (Period, Product, Amount) OPENQUERY(Source, 'SELECT period, product, amount FROM sales')") {
    $null = [AdomdCommand]::new($statement, $connection).ExecuteNonQuery()
}

# A nested table is a reader of its own.
$reader = [AdomdCommand]::new('SELECT PredictHistogram(Product) AS Chances FROM Bayes', $connection).ExecuteReader()
Expect $reader.Read() True
$nested = $reader.GetDataReader(0)
Expect $nested.GetName(0) Product
$total = 0
while ($nested.Read()) { $total += $nested.GetDouble($nested.GetOrdinal('$PROBABILITY')) }
Expect ([Math]::Round($total, 6)) 1
$reader.Close()

$model = $connection.MiningModels['Bayes']
Expect ($model.IsProcessed, $model.Algorithm, $model.Parent.Name) 'True Microsoft_Naive_Bayes Sales'
Expect ($model.Columns | ForEach-Object { "$($_.Name):$($_.Type)" }) 'Period:Long Amount:Double Product:Long'
Expect $model.Content[0].Children.Count 2
Expect $connection.MiningServices.Count 9

# AMO reads what DMX has made, and its own changes are taken.
$server = [Microsoft.AnalysisServices.Server]::new()
$server.Connect($ConnectionString)
$structure = $server.Databases['Shop'].MiningStructures['Sales']
Expect ($structure.State, $structure.HoldoutMaxCases, $structure.MiningModels[0].State) 'Processed 1 Processed'
$added = $structure.CreateMiningModel($true, 'Groups')
$added.Algorithm = 'Microsoft_Clustering'
$null = $added.AlgorithmParameters.Add('CLUSTER_COUNT', 2)
$added.Update([Microsoft.AnalysisServices.UpdateOptions]::ExpandFull)
$added.Process([Microsoft.AnalysisServices.ProcessType]::ProcessFull)
Expect (Invoke-Query $connection 'SELECT MODEL_NAME, TRAINING_SET_SIZE FROM $System.DMSCHEMA_MINING_MODELS') 'Bayes,4;Groups,4'
$structure.Update([Microsoft.AnalysisServices.UpdateOptions]::ExpandFull)
Expect (Invoke-Query $connection 'SELECT MODEL_NAME, TRAINING_SET_SIZE FROM $System.DMSCHEMA_MINING_MODELS') 'Bayes,4;Groups,4'
