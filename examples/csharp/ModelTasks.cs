// An append to a tabular model, with TOM.
using Microsoft.AnalysisServices.Tabular;
using Microsoft.AnalysisServices.Tabular.DataRefresh;

public static class ModelTasks
{
    /// <summary>Adds the rows of a query to a partition, which keeps its own query.</summary>
    public static void AddRows(string connection, string database, string table, string partition, string query)
    {
        using Server server = new Server();
        server.Connect(connection);
        Model model = server.Databases.GetByName(database).Model;
        Partition target = model.Tables[table].Partitions[partition];
        OverrideCollection overrides = new OverrideCollection();
        overrides.Partitions.Add(new PartitionOverride
        {
            OriginalObject = target,
            Source = new QueryPartitionSourceOverride
            {
                DataSource = ((QueryPartitionSource)target.Source).DataSource,
                Query = query,
            },
        });
        target.RequestRefresh(RefreshType.Add, new[] { overrides });
        model.SaveChanges();
    }
}
