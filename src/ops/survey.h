/* The commands that look at upstream and change nothing: port and outdated. */
#pragma once

#include "mirror/planning.h"
#include "resolve/outdated.h"

typedef struct {
    PwFetcher *fetcher;
    GPtrArray *plannings; /* PwPlanning */
    /* For port. Its one planning has the ported lists, and says which targets can have them. */
    PwIndexConfig ported;
    PwIndex *empty;
    /* For outdated. */
    GPtrArray *updates; /* PwUpdate */
    GPtrArray *drift;   /* see pw_outdated_drift() */
} PwSurvey;

void pw_survey_clear(PwSurvey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwSurvey, pw_survey_clear)

bool pw_survey_port(PwMirror *mirror, const PwIndexConfig *index, PwCuda cuda, PwSurvey *survey,
                    GError **error);
/* `indexes` are PwIndexConfig. */
bool pw_survey_outdated(PwMirror *mirror, const GPtrArray *indexes, PwSurvey *survey,
                        GError **error);
