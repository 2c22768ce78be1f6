# The agent's helpers for Java, with JUnit 5. $BUILDS is mvn or gradle.

manifest() {
	printf 'build/\ntarget/\n.gradle/\n' >.gitignore
	if [ "$BUILDS" = mvn ]; then
		cat >pom.xml <<-EOT
			<project>
			  <modelVersion>4.0.0</modelVersion><groupId>calc</groupId><artifactId>calc</artifactId><version>1</version>
			  <dependencies><dependency>
			    <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.11.4</version><scope>test</scope>
			  </dependency></dependencies>
			</project>
		EOT
	else
		cat >build.gradle <<-EOT
			plugins { id 'java' }
			repositories { mavenCentral() }
			dependencies {
			  testImplementation 'org.junit.jupiter:junit-jupiter:5.11.4'
			  testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
			}
			test { useJUnitPlatform() }
		EOT
	fi
}
test_of() { echo "src/test/java/calc/$1CalcTest.java"; }
code_of() { echo "src/main/java/calc/$1Calc.java"; }

test_for() {
	mkdir -p src/test/java/calc
	cat >"$(test_of "$1")" <<-EOT
		package calc;
		import org.junit.jupiter.api.*;
		class $1CalcTest {
		  @Test void works() { Assertions.assertEquals($2, $1Calc.of(2)); }
		}
	EOT
}
code_for() {
	mkdir -p src/main/java/calc
	printf 'package calc;\nclass %sCalc { static int of(int n) { return %s; } }\n' "$1" "$2" >"$(code_of "$1")"
}
