#include "cli/commands.h"
#include "cli/publish.h"
#include "grader/reports/formats.h"

int command_merge(const Options *options)
{
    prepare_to_publish(options);
    return publish_report(merge_reports(options->arguments, options->argument_count), options);
}
