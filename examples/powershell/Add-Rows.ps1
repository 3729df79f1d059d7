# Adds the rows of a query to a partition of a tabular model. The partition keeps its own query.
param(
    [Parameter(Mandatory)] [string] $Database,
    [Parameter(Mandatory)] [string] $Table,
    [Parameter(Mandatory)] [string] $Partition,
    [Parameter(Mandatory)] [string] $Query
)
. "$PSScriptRoot/Connect.ps1"

$server = [Microsoft.AnalysisServices.Tabular.Server]::new()
$server.Connect($ConnectionString)
try {
    $model = $server.Databases.GetByName($Database).Model
    $target = $model.Tables[$Table].Partitions[$Partition]
    $overrides = [Microsoft.AnalysisServices.Tabular.DataRefresh.OverrideCollection]::new()
    $overrides.Partitions.Add([Microsoft.AnalysisServices.Tabular.DataRefresh.PartitionOverride]@{
        OriginalObject = $target
        Source = [Microsoft.AnalysisServices.Tabular.DataRefresh.QueryPartitionSourceOverride]@{
            DataSource = $target.Source.DataSource
            Query = $Query
        }
    })
    $target.RequestRefresh('Add', [Microsoft.AnalysisServices.Tabular.DataRefresh.OverrideCollection[]] @($overrides))
    $null = $model.SaveChanges()
} finally {
    $server.Disconnect()
}
