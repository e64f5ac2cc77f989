/* An element fills the column of its name, so the tables here hold only the exceptions: records
 * that are named otherwise than their file or are part of a row, and columns that a schema lacks.
 */
#include "hmis/xml_map.h"

#include <string.h>

static const struct {
    const char *element, *file, *id, *columns;
} PARTS[] = {
    {"ClientVeteranInfo", "Client", "ClientVeteranInfoID",
     "YearEnteredService YearSeparated WorldWarII KoreanWar VietnamWar DesertStorm "
     "AfghanistanOEF IraqOIF IraqOND OtherTheater MilitaryBranch DischargeStatus"},
    {"Education", "EmploymentEducation", "EducationID", "LastGradeCompleted SchoolStatus"},
    {"Employment", "EmploymentEducation", "EmploymentID",
     "Employed EmploymentType NotEmployedReason"},
    {"DateOfEngagement", "Enrollment", "DateOfEngagementID", "DateOfEngagement"},
    {"EntryRHSP", "Enrollment", "EntryRHSPID", "WorstHousingSituation"},
    {"EntryRHY", "Enrollment", "EntryRHYID",
     "ReferralSource CountOutreachReferralApproaches SexualOrientation SexualOrientationOther "
     "UnemploymentFam MentalHealthDisorderFam PhysicalDisabilityFam AlcoholDrugUseDisorderFam "
     "InsufficientIncome IncarceratedParent FormerWardJuvenileJustice JuvenileJusticeYears "
     "JuvenileJusticeMonths FormerWardChildWelfare ChildWelfareYears ChildWelfareMonths"},
    {"EntrySSVF", "Enrollment", "EntrySSVFID",
     "PercentAMI LastPermanentStreet LastPermanentCity LastPermanentState LastPermanentZIP "
     "AddressDataQuality VAMCStation TargetScreenReqd TimeToHousingLoss AnnualPercentAMI "
     "LiteralHomelessHistory ClientLeaseholder HOHLeaseholder SubsidyAtRisk EvictionHistory "
     "CriminalRecord IncarceratedAdult PrisonDischarge SexOffender DisabledHoH CurrentPregnant "
     "SingleParent DependentUnder6 HH5Plus CoCPrioritized HPScreeningScore ThresholdScore"},
    {"MoveInDate", "Enrollment", "MoveInDateID", "MoveInDate"},
    {"PATHStatus", "Enrollment", "PATHStatusID",
     "DateOfPATHStatus ClientEnrolledInPATH ReasonNotEnrolled"},
    {"RHYBCPStatus", "Enrollment", "RHYBCPStatusID",
     "DateOfBCPStatus EligibleForRHY ReasonNoServices RunawayYouth"},
    {"ExitHousingAssessment", "Exit", "ExitHousingAssessmentID",
     "HousingAssessment SubsidyInformation"},
    {"ExitRHY", "Exit", "ExitRHYID",
     "ProjectCompletionStatus EarlyExitReason ExchangeForSex ExchangeForSexPastThreeMonths "
     "CountOfExchangeForSex AskedOrForcedToExchangeForSex "
     "AskedOrForcedToExchangeForSexPastThreeMonths WorkplaceViolenceThreats "
     "WorkplacePromiseDifference CoercedToContinueWork LaborExploitPastThreeMonths "
     "CounselingReceived IndividualCounseling FamilyCounseling GroupCounseling "
     "SessionCountAtExit SessionsInPlan PostExitCounselingPlan DestinationSafeClient "
     "DestinationSafeWorker PosAdultConnections PosPeerConnections PosCommunityConnections"},
    {"RHYAftercare", "Exit", "RHYAftercareID",
     "AftercareDate AftercareProvided EmailSocialMedia Telephone InPersonIndividual "
     "InPersonGroup"},
    {"VASHExitReason", "Exit", "VashExitReasonID", "CMExitReason"},
    {"HealthStatus", "HealthAndDV", "HealthStatusID",
     "GeneralHealthStatus DentalHealthStatus MentalHealthStatus PregnancyStatus DueDate"},
    {"Wellbeing", "HealthAndDV", "WellbeingID",
     "LifeValue SupportFromOthers BounceBack FeelingFrequency"},
    {"HealthAndDV", "HealthAndDV", "HealthAndDVID",
     "DomesticViolenceSurvivor WhenOccurred CurrentlyFleeing"},
    {"ConnectionWithSOAR", "IncomeBenefits", "ConnectionWithSOARID", "ConnectionWithSOAR"},
    {"HealthInsurance", "IncomeBenefits", "HealthInsuranceID",
     "InsuranceFromAnySource Medicaid NoMedicaidReason Medicare NoMedicareReason SCHIP "
     "NoSCHIPReason VHAServices NoVHAReason EmployerProvided NoEmployerProvidedReason COBRA "
     "NoCOBRAReason PrivatePay NoPrivatePayReason StateHealthIns NoStateHealthInsReason "
     "IndianHealthServices NoIndianHealthServicesReason OtherInsurance OtherInsuranceIdentify"},
    {"IncomeAndSources", "IncomeBenefits", "IncomeAndSourcesID",
     "IncomeFromAnySource TotalMonthlyIncome Earned EarnedAmount Unemployment UnemploymentAmount "
     "SSI SSIAmount SSDI SSDIAmount VADisabilityService VADisabilityServiceAmount "
     "VADisabilityNonService VADisabilityNonServiceAmount PrivateDisability "
     "PrivateDisabilityAmount WorkersComp WorkersCompAmount TANF TANFAmount GA GAAmount "
     "SocSecRetirement SocSecRetirementAmount Pension PensionAmount ChildSupport "
     "ChildSupportAmount Alimony AlimonyAmount OtherIncomeSource OtherIncomeAmount "
     "OtherIncomeSourceIdentify"},
    {"MedicalAssistance", "IncomeBenefits", "MedicalAssistanceID",
     "HIVAIDSAssistance NoHIVAIDSAssistanceReason ADAP NoADAPReason RyanWhiteMedDent "
     "NoRyanWhiteReason"},
    {"NonCashBenefits", "IncomeBenefits", "NonCashBenefitsID",
     "BenefitsFromAnySource SNAP WIC TANFChildCare TANFTransportation OtherTANF "
     "OtherBenefitsSource OtherBenefitsSourceIdentify"},
};

/* These have no record of their own. */
static const char MERGED_FILES[] = "IncomeBenefits HealthAndDV EmploymentEducation";

static const struct {
    const char *written, *meant;
} SYNONYMS[] = {{"ServiceFAReferral", "Services"},
                {"ServiceFAReferralID", "ServicesID"},
                {"Participation", "HMISParticipation"},
                {"DomesticViolence", "HealthAndDV"},
                {"DomesticViolenceID", "HealthAndDVID"}};

/* Files, and columns of any file. */
static const char ONLY_2022[] =
    "EnrollmentCoC.* TrackingMethod HMISParticipatingProject Ethnicity Female Male NoSingleGender "
    "WorstHousingSituation LastPermanentStreet LastPermanentCity LastPermanentState "
    "LastPermanentZIP AddressDataQuality HIVAIDSAssistance NoHIVAIDSAssistanceReason LifeValue "
    "SupportFromOthers BounceBack FeelingFrequency";
static const char ONLY_2024[] =
    "HMISParticipation.* CEParticipation.* ImplementationID RRHSubType HispanicLatinao "
    "MidEastNAfrican AdditionalRaceEthnicity Woman Man NonBinary CulturallySpecific "
    "DifferentIdentity DifferentIdentityText EnrollmentCoC RentalSubsidyType TranslationNeeded "
    "PreferredLanguage PreferredLanguageDifferent DestinationSubsidyType FAStartDate FAEndDate "
    "CLSSubsidyType";
static const char ONLY_CSV[] = "CSVVersion HashStatus Sex MentalHealthConsultation";

/* What every record of a folded row has a say in. */
static const char STAMPS[] = "DateCreated DateUpdated UserID DateDeleted ExportID";
static const char OCCASION[] = "EnrollmentID PersonalID InformationDate DataCollectionStage";

Names xml_words(Arena *arena, const char *text) {
    Names names = {0};
    for (; *(text += strspn(text, " ")); text += strcspn(text, " ")) {
        LIST_ADD(arena, &names, arena_copy(arena, text, strcspn(text, " ")));
    }
    return names;
}

const char *xml_meaning(const char *element) {
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++) {
        if (name_equal(element, SYNONYMS[i].written)) {
            return SYNONYMS[i].meant;
        }
    }
    return element;
}

Names xml_lacking(Arena *arena, bool is_2022) {
    return names_union(arena, xml_words(arena, ONLY_CSV),
                       xml_words(arena, is_2022 ? ONLY_2024 : ONLY_2022));
}

/* In the spelling of the rules. */
static Names declared_among(Arena *arena, const XmlFile *file, const char *text) {
    return names_without(arena, file->columns,
                         names_without(arena, file->columns, xml_words(arena, text)));
}

static void add_kinds(Arena *arena, XmlFile *file) {
    const char *name = file->source->name;
    const bool merged = names_have(xml_words(arena, MERGED_FILES), name);
    file->shared = names_union(arena, names_of(arena, file->key), xml_words(arena, STAMPS));
    if (merged) {
        file->shared = names_union(arena, file->shared, xml_words(arena, OCCASION));
    }
    Names rest = names_without(arena, file->columns, file->shared);
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        if (name_equal(PARTS[i].file, name)) {
            const Names own = declared_among(arena, file, PARTS[i].columns);
            LIST_ADD(arena, &file->kinds, (XmlKind){PARTS[i].element, PARTS[i].id, own});
            rest = names_without(arena, rest, own);
        }
    }
    file->shape = merged ? XML_MERGED : file->kinds.count ? XML_FRAGMENTED : XML_WHOLE;
    if (!merged) {
        LIST_ADD(arena, &file->kinds, (XmlKind){name, file->key, rest});
    }
}

XmlFiles xml_files(Arena *arena, const Plan *rules) {
    XmlFiles files = {0};
    EACH(table, rules->tables) {
        const Import *import = (*table)->kind == TABLE_SOURCE ? (*table)->import : NULL;
        if (import) {
            XmlFile file = {
                .source = &import->source, .key = (*table)->key.items[0].text, .import = import};
            file.columns = names_without(arena, columns_names(arena, import->source.declared),
                                         names_of(arena, import->sender.text));
            add_kinds(arena, &file);
            LIST_ADD(arena, &files, file);
        }
    }
    return files;
}

XmlFile *xml_file(XmlFiles files, const char *name) {
    EACH(file, files) {
        if (name_equal(file->source->name, name)) {
            return file;
        }
    }
    return NULL;
}
