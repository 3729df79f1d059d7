# Loads a cube in full, or with -Months only its last months. A partition's name ends in its month: "Sales 202410".
param(
    [Parameter(Mandatory)] [string] $Database,
    [Parameter(Mandatory)] [string] $Cube,
    [int] $Months = 0,
    [datetime] $Today = (Get-Date)
)
. "$PSScriptRoot/Connect.ps1"

$server = [Microsoft.AnalysisServices.Server]::new()

# The objects are processed side by side.
function Invoke-Step([string] $Type, [object[]] $Objects) {
    if (-not $Objects) { return }
    $server.CaptureXml = $true
    foreach ($object in $Objects) { $object.Process($Type) }
    $server.CaptureXml = $false
    $time = Measure-Command { Assert-Success $server.ExecuteCaptureLog($true, $true) }
    $server.CaptureLog.Clear()
    '{0} of {1} objects: {2:n1} s' -f $Type, $Objects.Count, $time.TotalSeconds
}

$server.Connect($ConnectionString)
try {
    $target = $server.Databases.GetByName($Database).Cubes.GetByName($Cube)
    $dimensions = @($target.Dimensions | ForEach-Object Dimension | Sort-Object ID -Unique)
    $partitions = @($target.MeasureGroups | ForEach-Object Partitions)
    # Queries see the old data until the commit, and go on seeing it if a step fails.
    $server.BeginTransaction()
    if ($Months -eq 0) {
        Invoke-Step ProcessFull $dimensions
        Invoke-Step ProcessFull $partitions
    } else {
        [string] $first = $Today.AddMonths(1 - $Months).ToString('yyyyMM', [cultureinfo]::InvariantCulture)
        Invoke-Step ProcessUpdate $dimensions
        Invoke-Step ProcessFull @($partitions | Where-Object { $_.Name -notmatch '\d{6}$' })
        Invoke-Step ProcessData @($partitions | Where-Object { $_.Name -match '\d{6}$' -and $Matches[0] -ge $first })
        Invoke-Step ProcessDefault $partitions
    }
    $server.CommitTransaction()
} finally {
    $server.Disconnect()
}
