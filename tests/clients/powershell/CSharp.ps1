# Compiles the C# examples, and calls one with the arguments that the PowerShell example takes.
. "$PSScriptRoot/Common.ps1"

$references = @('.Core', '.Runtime.Core', '', '.Tabular' | ForEach-Object { "$env:CUBEKILN_MS_CLIENTS/Microsoft.AnalysisServices$_.dll" }) +
    (Get-ChildItem "$PSHOME/ref/*.dll").FullName
Add-Type -Path (Get-ChildItem "$PSScriptRoot/../../../examples/csharp/*.cs") -ReferencedAssemblies $references -CompilerOptions '-nowarn:1701'
switch ($args[0]) {
    backup { [CubeTasks]::Backup($ConnectionString, $args[1], $args[2]) }
    load { [CubeTasks]::Load($ConnectionString, $args[1], $args[2], $args[3], $args[4]) }
    partition { [CubeTasks]::SetPartition($ConnectionString, $args[1], $args[2], $args[3], $args[4], $args[5]) }
    add { [ModelTasks]::AddRows($ConnectionString, $args[1], $args[2], $args[3], $args[4]) }
}
