package toolchain

import (
	"errors"
	"os"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

var jvm = language{
	sources:      ".java .kt .scala .groovy",
	notation:     syntax.Braces,
	manifests:    "pom.xml {build,settings}.gradle{,.kts} libs.versions.toml gradle.lockfile",
	roots:        "pom.xml settings.gradle{,.kts}",
	buildFolders: "target/",
	leftovers:    ".gradle/",
	reports:      "mvn,mvnw:**/target/surefire-reports/TEST-*.xml gradle,gradlew:**/build/test-results/**/TEST-*.xml",
	settings: []settingsFile{
		{"**/pom.xml", pomSettings},
		{"**/{*.gradle,*.gradle.kts}", gradleSettings},
		{"**/{.mvn/maven.config,junit-platform.properties,testng*.xml}", wholeFile},
		{"**/{.mvn/jvm.config,gradle.properties}", linesMatching(`(?im)^.*(?:skip|test\.|tests?=|surefire|groups=).*`)},
	},
	detect:      detectJVM,
	launchWords: "mvn ./mvnw gradle ./gradlew",
	needs:       "mvn:pom.xml gradle:build.gradle,build.gradle.kts,settings.gradle,settings.gradle.kts",
	variables:   "JAVA_* GRADLE_* MAVEN_* ANDROID_HOME",
	commands: commands{
		programs:   "java javac jar javap mvn mvnw gradle gradlew ant kotlin kotlinc ktlint sbt scala scalac scalafmt lein clojure",
		scripts:    "mvn ..., mvnw ..., gradle ..., gradlew ..., sbt ..., ant ..., lein",
		publishing: "mvn ... deploy, mvnw ... deploy, mvn ... jib:build, mvnw ... jib:build, gradle ... jib, gradlew ... jib",
		valued: `mvn -pl --projects -f --file -rf, mvnw -pl --projects -f --file -rf,
			gradle -p --project-dir -x --tests, gradlew -p --project-dir -x --tests`,
		profiles: ".sdkman/bin/sdkman-init.sh",
	},
	libraries: "$JAVA_HOME",
	caches: []cache{
		{tools: "mvn mvnw", projects: "pom.xml", folders: "$HOME/.m2/repository $MAVEN_USER_HOME/wrapper|$HOME/.m2/wrapper"},
		{tools: "gradle gradlew", projects: "gradlew *.gradle *.gradle.kts", folders: "$GRADLE_USER_HOME|$HOME/.gradle"},
		{tools: "sbt", projects: "build.sbt", folders: "$COURSIER_CACHE|$XDG_CACHE_HOME/coursier $HOME/.ivy2 $HOME/.sbt/boot"},
	},
	precedence:  yieldsToTaskRunner,
	toolFolders: "gradle",
	layouts:     jvmLayouts,
	layoutTests: "*{Test,Tests,TestCase,Spec,Suite,IT}.{java,kt,scala,groovy}",
	searchPaths: "CLASSPATH",
	testCalls:   []string{testGoal("mvnw?|gradlew?")},
	isolation:   isolation{env: gradleEnv, forgetBuilds: forgetJVMBuilds},
	generated: generated{
		installed: ".m2",
		built:     ".gradle",
		beside:    []folderBeside{{"target", "{pom.xml,build.sbt,project.clj}", Built}},
		files:     "*.class *.[jw]ar",
		kept:      "{gradle,maven}-wrapper.jar",
		projects:  "build.sbt project.clj",
	},
}

// detectJVM finds no set-up, since both tools fetch what they need. Their tests compile everything, so there is no separate build.
func detectJVM(f folder) part {
	var tool, build, checkFormat, applyFormat string
	switch scripts := f.find("{build,settings}.gradle{,.kts}"); {
	case f.has("pom.xml"):
		tool = wrapperOr(f, "mvnw", "mvn") + " -B"
		build = f.read("pom.xml")
		checkFormat = "spotless:check"
		applyFormat = "spotless:apply"
	case len(scripts) > 0:
		tool = wrapperOr(f, "gradlew", "gradle") + " --no-daemon" // A daemon would keep the first worktree's sandbox.
		build = f.read(scripts...)
		checkFormat = "spotlessCheck"
		applyFormat = "spotlessApply"
	default:
		return part{}
	}
	p := part{commands: map[purpose]string{forTests: tool + " test"}, workspace: true}
	if strings.Contains(build, "spotless") {
		p.commands[forFormat] = tool + " " + checkFormat
		p.formatters = []Formatter{{Command: tool + " " + applyFormat, files: "*.java *.kt *.kts *.scala"}}
	}
	return p
}

func wrapperOr(f folder, wrapper, program string) string {
	if f.has(wrapper) {
		return "./" + wrapper
	}
	return program
}

// jvmLayouts go by source sets. "ABTest.java" under src/main is a part of the product, and so is a package there that is called "test".
var jvmLayouts = []layout{
	testPaths(`(?:^|/)src/(?:test|it|e2e|testFixtures|[a-z]\w*Test)/(?:java|kotlin|scala|groovy|resources)/`),
	productPaths(`(?:^|/)src/(?:main|[a-z]\w*Main)/(?:(?:java|kotlin|scala|groovy)/|.*\.(?:java|kt|scala|groovy)$)`),
	testPaths(`(?:^|/)(?:javatests/|\w*(?:[a-z0-9]Test|Tests|TestCase)\.(?:java|kt|scala|groovy)$)`),
}

// gradleEnv turns off Gradle's cache, and its daemon, which would keep the sandbox of the worktree that started it.
func gradleEnv(_ Worktree, lookUp func(name string) string) []string {
	return []string{"GRADLE_OPTS=" + strings.TrimSpace(lookUp("GRADLE_OPTS")+" -Dorg.gradle.daemon=false -Dorg.gradle.caching=false")}
}

// forgetJVMBuilds removes the whole output, since Maven leaves the classes and resources whose sources are gone.
func forgetJVMBuilds(m move) (touched bool, err error) {
	for _, target := range m.buildFolders("target", "pom.xml", "build.sbt") {
		err = errors.Join(err, os.RemoveAll(target))
	}
	return false, err
}
