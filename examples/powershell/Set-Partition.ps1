# Creates a partition if it is missing, like the first of its measure group but for the query, and loads it.
param(
    [Parameter(Mandatory)] [string] $Database,
    [Parameter(Mandatory)] [string] $Cube,
    [Parameter(Mandatory)] [string] $MeasureGroup,
    [Parameter(Mandatory)] [string] $Name,
    [Parameter(Mandatory)] [string] $Query
)
. "$PSScriptRoot/Connect.ps1"

$server = [Microsoft.AnalysisServices.Server]::new()
$server.Connect($ConnectionString)
try {
    $group = $server.Databases.GetByName($Database).Cubes.GetByName($Cube).MeasureGroups.GetByName($MeasureGroup)
    $partition = $group.Partitions.FindByName($Name)
    # If the load fails, no empty partition stays behind.
    $server.BeginTransaction()
    if ($null -eq $partition) {
        $first = $group.Partitions[0]
        $partition = $group.Partitions.Add($Name, $Name)
        $partition.Source = [Microsoft.AnalysisServices.QueryBinding]::new($first.DataSource.ID, $Query)
        $partition.AggregationDesignID = $first.AggregationDesignID
        $partition.Update()
    }
    $partition.Process('ProcessFull')
    $server.CommitTransaction()
} finally {
    $server.Disconnect()
}
